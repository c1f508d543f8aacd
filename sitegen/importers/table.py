"""Tables of any layout. Their columns have whatever names their owners gave them."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import tee
from pathlib import Path
from statistics import mean
from typing import Any, Literal

from sitegen.errors import SitegenError, StudyError
from sitegen.importers.assemble import assemble
from sitegen.importers.common import natural
from sitegen.importers.plan import is_headless, open_table
from sitegen.importers.request import QuestionType, Request
from sitegen.importers.source import SCORING, Source, files_in
from sitegen.study.lock import lock_of
from sitegen.study.model import Study
from sitegen.study.settings import Sampling
from sitegen.tables.cells import as_text, text_of
from sitegen.tables.read import Table, table_suffix

# Only a site's own answers.csv and answers.parquet have all of these.
_DOWNLOAD = {"case", "evaluator", "pass", "error", "raw", "probability", "score", "input_sha256"}
_REPEATABLE = (
    *("options", "positive", "negative", "abstain"),
    *("rows", "no_header", "where", "labels_where", "ignore"),
)


def from_table(
    source: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Any,
    *,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    cases: str | os.PathLike[str] | Any = None,
    rows: str | Sequence[str] = (),
    no_header: str | Sequence[str] = (),
    where: str | Sequence[str] | Mapping[str, Any] = (),
    labels_where: str | Sequence[str] | Mapping[str, Any] = (),
    latest: str | None = None,
    unserved: Literal["missing", "wrong"] | None = None,
    repeats: bool = False,
    ignore: str | Sequence[str] = (),
    extract: str | None = None,
    map: Mapping[Any, Any] | None = None,
    evaluator: str | None = None,
    run: str | None = None,
    variant: str | None = None,
    exchange: str | None = None,
    as_shown: bool = False,
    type: QuestionType | None = None,
    options: Sequence[str] = (),
    scores_from: int | None = None,
    positive: str | Sequence[str] = (),
    negative: str | Sequence[str] = (),
    abstain: str | Sequence[str] = (),
    candidate: str | None = None,
    incumbent: str | None = None,
    by: str | None = None,
    sample: Sampling | None = None,
    title: str | None = None,
    instructions: str | None = None,
) -> Study:
    """Makes a frozen study in memory from a table of answers.

    `source` is a file, a folder, a list of files, an Arrow table or a data frame. `columns` names
    the column for each field, as in `{"expected": "gold", "wall_s": "usage.time"}`. Each other
    keyword is the flag of that name in `sitegen import table`: see docs/importing.md.

    Raises SitegenError, which says what to change, if the table cannot make a study that builds.
    """
    flags = dict(locals())
    flags["sources"], flags["cases"] = _tables(flags.pop("source")), _tables(cases)
    for key, given in (("where", where), ("labels_where", labels_where)):
        if isinstance(given, Mapping):
            flags[key] = [
                f"{name}={each}" for name in given for each in _several(given[name]) or [""]
            ]
    flags["maps"] = {as_text(old): as_text(new) for old, new in (flags.pop("map") or {}).items()}
    flags["columns"] = {key: _several(names) for key, names in (columns or {}).items()}
    flags |= {key: _several(flags[key]) for key in _REPEATABLE}
    imported = assemble(read, Request(**flags))
    if imported.waivable:  # a study in memory has no study.toml in which to allow them
        raise StudyError(*imported.waivable)
    imported.study.lock = lock_of(imported.study)
    return imported.study


def _tables(given: Any) -> Sequence[Any]:
    """A list of rows is one table."""
    several = isinstance(given, list | tuple) and given and not isinstance(given[0], Mapping)
    return given if several else [] if given is None else [given]


def _several(value: Any) -> list[str]:
    """A data frame's labels may be numbers or booleans."""
    values = value if isinstance(value, list | tuple) else [value]
    return [text for each in values if (text := as_text(each))]


def read(request: Request) -> Source:
    source = Source([], "results", f"These results were imported from a table. {SCORING}\n")
    first = request.sources[0]
    files = {"results": first}
    if isinstance(first, str | os.PathLike):
        found = files_in(request.sources, lambda p: table_suffix(p) or is_headless(p, request))
        files = {name: path for path, name in found}
        path = next(iter(files.values()))
        lone = len(files) == 1 and not Path(first).is_dir()
        source.title = Path(path.name.removesuffix(".gz")).stem if lone else path.parent.name
        taken = {Path(x).resolve() for x in request.cases if isinstance(x, str | os.PathLike)}
        files = {name: path for name, path in files.items() if path.resolve() not in taken} or files
    elif len(request.sources) > 1:
        raise SitegenError("Join the data frames into one, with a column for the evaluator.")
    source.tables = [open_table(path, name, request, source) for name, path in files.items()]
    if len(source.tables) == 1:
        _notice_download(source, source.tables[0])
    return source


def _notice_download(source: Source, table: Table) -> None:
    """A site's own download shows its question: every label and answer in it is an option."""
    table.rows, ahead = tee(table.rows)
    _, first = next(ahead, (0, {}))
    if not first.keys() >= _DOWNLOAD:
        return
    rows = [first, *(row for _, row in ahead)]
    said = {text_of(row.get(field)) for row in rows for field in ("expected", "answer")} - {""}
    ordered = [name[2:] for name in first if name.startswith("p_")]
    source.options = names = ordered or sorted(said, key=natural)
    source.exact, source.extras, table.delimited = True, ("tag",), False  # no space is a stray
    scores = defaultdict(list)
    for row in rows:
        with suppress(TypeError, ValueError):
            score = float(row["score"])
            scores[row["answer"]].append(score)
    if yes := text_of(first.get("probability_of")):
        source.defaults = {"type": "noul", "options": [yes]}
    elif scores and (ordered or all(map(str.isdecimal, names))):
        source.defaults = {"type": "score", "options": names}
    elif scores.keys() >= set(names):
        source.defaults = {"type": "score", "options": sorted(names, key=lambda n: mean(scores[n]))}
    else:
        source.notes.append(
            "This download shows no order of the options. If the study was a score, import with "
            "--type score, and --option for each level, lowest first."
        )
