"""Commands that bring results into a study. Each takes every flag."""

import importlib
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from sitegen.cli.shared import FILE, FOLDER, progress
from sitegen.errors import SitegenError, StudyError

# Each is a module of sitegen.importers.
_SOURCES = {
    "table": """From CSV, JSON, Parquet or spreadsheet files.

    SOURCE is a file or a folder. TSV, JSONL and gzipped files work too. Start with no flags: if
    anything is in doubt, the import writes nothing and shows the columns that it found.

    A column that has a field's name needs no flag: case, expected, labeller, answer, evaluator,
    pass, evidence, probability, score, p_OPTION, wall_ms (or wall_s, in seconds) and others.
    """,
    "inspect": "From Inspect AI logs (.eval or .json), or a folder of them.",
    "promptfoo": "From promptfoo's JSON or JSONL output.",
    "triage": """From the published Jev, Terra and Opus study.

    SOURCE is a clone of github.com/Robertzu43/system-one-security-triage.
    """,
}


def _repeated(*names: str, metavar: str = "OPTION", help: str, **more: Any) -> click.Option:
    return click.Option(names, multiple=True, metavar=metavar, help=f"{help} Repeatable.", **more)


def _one(name: str, metavar: str, help: str, **more: Any) -> click.Option:
    return click.Option([name], metavar=metavar, help=help, **more)


def _columns(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        field, equals, name = pair.partition("=")
        if not (field and equals):
            raise click.BadParameter(f"{pair!r} is not FIELD=NAME.")
        columns.setdefault(field, []).extend([name] if name else [])
    return columns


def _maps(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if bad := [pair for pair in pairs if not pair.rpartition("=")[0]]:
        raise click.BadParameter(f"{bad[0]!r} is not FROM=TO.")
    return {old: new for old, _, new in (pair.rpartition("=") for pair in pairs)}


def _parameters(source: str) -> list[click.Parameter]:
    """But for STUDY and --add, the fields of importers.request.Request."""
    of_inspect = [
        _one("--scorer", "NAME", "The scorer whose answers to take, if several record some."),
        _one("--task", "NAME", "The task to take, if the logs are of several."),
    ]
    return [
        click.Argument(
            ["sources"],
            metavar="SOURCE...",
            nargs=-1,
            required=True,
            type=click.Path(exists=True, path_type=Path),
        ),
        click.Argument(["study"], type=FOLDER),
        _repeated(
            "--column",
            "columns",
            metavar="FIELD=NAME",
            callback=_columns,
            help="The column that holds a field, as in expected=gold. NAME may be a path such as "
            "output.verdict, empty for none, or hold a * that stands for each evaluator.",
        ),
        _repeated(
            "--tag",
            "tags",
            metavar="NAME",
            help="A column to publish, and to group the figures by.",
        ),
        _repeated(
            "--cases",
            metavar="FILE",
            type=FILE,
            help="A table of labels or evidence, joined on the case.",
        ),
        _repeated(
            "--rows",
            metavar="PATH",
            help="The dotted path of the rows in JSON (. for a row a file), or a workbook's sheet.",
        ),
        _repeated(
            "--no-header",
            metavar="FILE",
            help="This file has no header, so its columns are 1, 2 and so on. FILE may hold a *.",
        ),
        _repeated(
            "--where", metavar="COLUMN=VALUE", help="Reads only these rows, or with != the others."
        ),
        _repeated(
            "--labels-where",
            metavar="COLUMN=VALUE",
            help="These rows are people's labels, not answers.",
        ),
        _one("--latest", "NAME", "Of a person's labels for a case, keeps the last by this column."),
        click.Option(
            ["--unserved"],
            type=click.Choice(["missing", "wrong"], case_sensitive=False),
            help="What a request counts as if it met a rate limit or an outage, or expired.",
        ),
        click.Option(
            ["--pass", "pass_"], type=click.IntRange(1), metavar="N", help="Numbers passes from N."
        ),
        click.Option(
            ["--repeats"],
            is_flag=True,
            help="Rows of one case and evaluator, with no pass column, are further passes.",
        ),
        _repeated(
            "--ignore", metavar="NAME", help="A column that may differ between the rows of a case."
        ),
        _one("--extract", "REGEX", r"Finds the answer in longer text, as in 'Verdict: (\w+)'."),
        _repeated(
            "--map",
            "maps",
            metavar="FROM=TO",
            callback=_maps,
            help="Reads a label or answer as another, as in A=model_a.",
        ),
        _one(
            "--evaluator",
            "NAME",
            "The evaluator's name. If the files name several, it is added to each.",
        ),
        _one("--run", "RUN", "A date or today, and perhaps a name: '2027-02-01 rubric 2'."),
        _one("--variant", "NAME", "The answers are to this altered copy of each case."),
        _one(
            "--exchange",
            "A=B",
            "The variant swapped two replies. A and B are the options for the first and second.",
        ),
        click.Option(
            ["--as-shown"],
            is_flag=True,
            help="The answers to the exchange name the position shown, so turn them back.",
        ),
        _repeated(
            "--grader",
            "graders",
            metavar="NAME",
            help="An Inspect scorer or promptfoo assertion whose verdicts are the answers.",
        ),
        *(of_inspect if source == "inspect" else []),
        click.Option(
            ["--type"],
            type=click.Choice(["choice", "noul", "score"], case_sensitive=False),
            help="The kind of question: choice (one of several options), noul (yes or no, "
            "with a probability) or score (ordered levels).",
        ),
        _repeated(
            "--option",
            "options",
            help="The option that a yes-or-no probability is for; or each level of a score, lowest "
            "first; or an option that is never a label.",
        ),
        _one("--scores-from", "0|1", "The score of the lowest level.", type=click.IntRange(0, 1)),
        _repeated("--positive", help="The option to catch, such as fail."),
        _repeated("--negative", help="The option that clears a case, such as pass."),
        _repeated("--abstain", help="The option that declines to decide, such as unsure."),
        _one("--candidate", "ID", "The new evaluator. Adds a verdict on switching to it."),
        _one("--incumbent", "ID", "The evaluator that it would replace."),
        _one("--by", "TAG", "Gives each value of this tag its own verdict on switching."),
        click.Option(
            ["--sample"],
            type=click.Choice(["random", "chosen"], case_sensitive=False),
            help="random, if chance picked the labelled cases from real work. The default, "
            "chosen, earns no go-ahead alone.",
        ),
        _one("--title", "TEXT", "The site's title."),
        _one("--instructions", "TEXT", "What the evaluators were asked."),
        click.Option(["--add"], is_flag=True, help="Adds the results to STUDY, which exists."),
    ]


def _importer(source: str) -> Callable[..., None]:
    def run(study: Path, add: bool, **flags: Any) -> None:
        from sitegen.importers import report
        from sitegen.importers.add import add_to_study
        from sitegen.importers.assemble import assemble
        from sitegen.importers.request import Request
        from sitegen.study import settings_file
        from sitegen.study.files import require_vacant
        from sitegen.study.write import write_study

        read = importlib.import_module(f"sitegen.importers.{source}").read
        request = Request(**flags)
        with progress("Importing"):
            if add:
                imported = add_to_study(study, read, request)
            elif (study / settings_file.NAME).exists():
                raise SitegenError(
                    f"{study} already exists. To import afresh, name a new folder, or delete this "
                    "one if it holds no labels, answers or edits that are saved nowhere else. "
                    "To add results to it, use --add."
                )
            else:
                require_vacant(study)
                imported = assemble(read, request)
                write_study(imported.study, study)
        lines = [*report.contents(imported.study), *imported.notes]
        if not add and (unused := [f"  {line}" for line in report.suggestions(imported.study)]):
            lines += ["Flags that you could import with:", *unused]
        lines += report.public(imported.study)
        if imported.waivable:
            lines += [
                f"Wrote {study}, but it will not build yet:",
                str(StudyError(*imported.waivable)),
            ]
        else:
            lines.append(f"Wrote {study}. Next: sitegen build {shlex.quote(str(study))}")
        click.echo("\n".join(lines))

    return run


COMMANDS: list[click.Command] = [
    click.Group(
        "import",
        [
            click.Command(name, callback=_importer(name), params=_parameters(name), help=help)
            for name, help in _SOURCES.items()
        ],
        help="Make a study from results that you already have.",
    )
]
