"""Runs an import as a user would, and reads back the study that it wrote."""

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


def answers(study, field="answer"):
    return {(a.evaluator, a.case, a.pass_): getattr(a, field) for a in study.answers}


def labels(study):
    return {case.id: case.expected for case in study.cases}


def everything_in(folder):
    return "\n".join(path.read_text() for path in folder.rglob("*") if path.is_file())
