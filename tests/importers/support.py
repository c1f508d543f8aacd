"""Runs an import as a user would, and reads back the study that it wrote."""

import shlex
from pathlib import Path

from sitegen.audit.blocking import blocking_problems
from sitegen.study.load import read_study
from tests.support import run


def loaded(folder):
    problems = []
    study = read_study(folder, problems)
    assert problems + blocking_problems(study) == []
    return study


def imported(kind, source, folder, *flags):
    result = run("import", kind, source, folder, *flags)
    assert result.exit_code == 0, result.output
    study = loaded(folder)
    assert study.lock is not None
    return study, result.output


def refused(kind, source, folder, *flags):
    result = run("import", kind, source, folder, *flags)
    assert result.exit_code == 1, result.output
    assert not folder.exists()
    return result.output


def told(kind, source, folder, *flags):
    """The study that the flags give, and the stop that comes without them."""
    message = refused(kind, source, folder)
    return imported(kind, source, folder, *flags)[0], message


def manuals_flags(name):
    """Those of the manual's command for this file."""
    manual = (Path(__file__).parents[2] / "docs/importing.md").read_text("utf-8")
    command = manual.replace("\\\n", "").partition(f"sitegen import table {name} study")[2]
    return shlex.split(command.partition("\n")[0])


def tally(study):
    """Each evaluator's right answers, and all its answers."""
    label = labels(study)
    return {
        id_: (sum(a.answer is not None and a.answer == label[a.case] for a in rows), len(rows))
        for id_, rows in study.answers_of.items()
    }


def columns(*pairs):
    return [f"--column={pair}" for pair in pairs]


def answers(study, field="answer"):
    return {(a.evaluator, a.case, a.pass_): getattr(a, field) for a in study.answers}


def labels(study):
    return {case.id: case.expected for case in study.cases}


def everything_in(folder):
    return "\n".join(path.read_text() for path in folder.rglob("*") if path.is_file())
