"""Tables of any layout. Their columns have whatever names their owners gave them."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import tee
from pathlib import Path
from statistics import mean
from typing import Any

from sitegen.errors import StudyError
from sitegen.importers.assemble import assemble, with_advice
from sitegen.importers.columns import open_table
from sitegen.importers.common import natural
from sitegen.importers.request import QuestionType, Request
from sitegen.importers.source import SCORING, Source, files_in
from sitegen.study.lock import lock_of
from sitegen.study.model import Study
from sitegen.study.settings import Sampling
from sitegen.tables.cells import as_text, text_of
from sitegen.tables.read import Table, table_suffix

# Only a site's own answers.csv and answers.parquet have all of these.
_DOWNLOAD = {"case", "evaluator", "pass", "error", "raw", "probability", "score", "input_sha256"}


def from_table(
    source: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | Any,
    *,
    columns: Mapping[str, str | Sequence[str] | None] | None = None,
    cases: str | os.PathLike[str] | Any = None,
    rows: str | None = None,
    extract: str | None = None,
    map: Mapping[Any, Any] | None = None,
    evaluator: str | None = None,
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
    paths = isinstance(source, list | tuple) and source and isinstance(source[0], str | os.PathLike)
    flags["sources"] = flags.pop("source") if paths else [flags.pop("source")]
    flags["maps"] = {as_text(old): as_text(new) for old, new in (flags.pop("map") or {}).items()}
    flags["columns"] = {key: _several(names) for key, names in (columns or {}).items()}
    flags |= {key: _several(flags[key]) for key in ("options", "positive", "negative", "abstain")}
    imported = with_advice(partial(assemble, read), Request(**flags))
    if imported.waivable:  # a study in memory has no study.toml in which to allow them
        raise StudyError(*imported.waivable)
    imported.study.lock = lock_of(imported.study)
    return imported.study


def _several(value: Any) -> list[str]:
    """A data frame's labels may be numbers or booleans."""
    values = value if isinstance(value, list | tuple) else [value]
    return [text for each in values if (text := as_text(each))]


def read(request: Request) -> Source:
    source = Source([], "results", f"These results were imported from a table. {SCORING}\n")
    first = request.sources[0]
    files = {"results": first}
    if isinstance(first, str | os.PathLike):
        files = {name: path for path, name in files_in(request.sources, table_suffix)}
        path = next(iter(files.values()))
        lone = len(files) == 1 and not Path(first).is_dir()
        source.title = Path(path.name.removesuffix(".gz")).stem if lone else path.parent.name
        if isinstance(request.cases, str | os.PathLike):  # which may lie in the same folder
            taken = Path(request.cases).resolve()
            files = {name: path for name, path in files.items() if path.resolve() != taken} or files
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
