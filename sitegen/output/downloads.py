"""The files that let a reader check the figures."""

import codecs
import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from operator import attrgetter
from typing import Any

import numpy as np

from sitegen.charts.picture import Chart
from sitegen.report import write_up
from sitegen.report.model import Report
from sitegen.report.source import Provenance
from sitegen.report.summary import summary_json
from sitegen.study.model import Answer, Study
from sitegen.study.sheet import sheet_rows
from sitegen.study.withheld import Withheld
from sitegen.study.write import study_files
from sitegen.tables.cells import guard

Files = Iterator[tuple[str, bytes]]
_ZIP_FOLDER = "study"
_NOT_THE_STUDY = """
## What is withheld

This copy has every label and answer, but no case's text or id. The corpus hash, the random draws
and the search for copies and shortcuts depend on those, so a site built from it can differ from
the published one, even in its verdict.
"""
_VALUES_A_CHUNK = 2**14
_ANSWER_COLUMNS = {
    "evaluator": "string",
    "pass": "int64",
    "answer": "string",
    "error": "string",
    "confidence": "double",
    "probability": "double",
    "score": "double",
    "rationale": "string",
    "model": "string",
    "model_ms": "double",
    "wall_ms": "double",
    "input_tokens": "int64",
    "cached_tokens": "int64",
    "output_tokens": "int64",
    "cost_usd": "double",
    "raw": "string",
    "input_sha256": "string",
}


def jobs(report: Report, base_url: str | None = None) -> list[Callable[[], Files]]:
    """Functions that between them give every file in data/, the slowest first."""
    queue = [] if isinstance(report.study, Withheld) else [partial(_queue, report, base_url)]
    return [*(partial(make, report) for make in (_study_zip, _answer_tables, _summary)), *queue]


def chart_files(chart: Chart, source: Provenance) -> Files:
    """A chart as an SVG that names its `source`, and its rows as CSV."""
    yield f"charts/{chart.key}.svg", chart.standalone(source).encode()
    table = [list(chart.rows[0]), *(list(row.values()) for row in chart.rows)]
    yield f"charts/{chart.key}.csv", _csv(table)


def _summary(report: Report) -> Files:
    yield "data/summary.json", summary_json(report.figures, report.findings).encode()


def _every_answer(study: Study) -> Iterator[Answer]:
    """By evaluator, run, variant, case and pass."""
    for id_ in study.evaluators | study.runs:
        for run in study.runs.get(id_, ()):
            for answers in (run.answers, *(run.variants[name] for name in sorted(run.variants))):
                yield from sorted(answers, key=lambda each: (study.row_of[each.case], each.pass_))


def _answer_tables(report: Report) -> Files:
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    study = report.study
    answers = list(_every_answer(study))
    of_case = [study.case_of[answer.case] for answer in answers]
    columns: dict[str, tuple[str, list[Any]]] = {
        "case": ("string", [case.id for case in of_case]),
        "expected": ("string", [case.expected for case in of_case]),
    }
    weight = dict(zip(study.case_of, report.grid.sample.weight.round(8).tolist(), strict=True))
    columns["weight"] = "double", [weight[case.id] for case in of_case]
    optional = {
        "group": [case.group for case in of_case],
        "run": [answer.run for answer in answers],
        "variant": [answer.variant for answer in answers],
    }
    columns |= {name: ("string", values) for name, values in optional.items() if any(values)}
    for name, kind in _ANSWER_COLUMNS.items():
        columns[name] = kind, list(map(attrgetter("pass_" if name == "pass" else name), answers))
    if report.question.type == "noul":
        columns["probability_of"] = "string", report.question.names[:1] * len(answers)
    if any(answer.probabilities for answer in answers):
        saved = [answer.probabilities or {} for answer in answers]
        for option in report.question.names:
            columns[f"p_{option}"] = "double", [each.get(option) for each in saved]
    for tag in report.grid.tags:
        columns[f"tag_{tag}"] = "string", [case.tags.get(tag) for case in of_case]
    table = pa.table({name: _column(values, kind) for name, (kind, values) in columns.items()})
    parquet = pa.BufferOutputStream()
    pyarrow.parquet.write_table(table, parquet, compression="zstd", compression_level=6)
    yield "data/answers.parquet", parquet.getvalue().to_pybytes()

    if study.has_long_history:
        rows = [n for n, answer in enumerate(answers) if not study.is_past(answer)]
        columns = {name: (kind, [each[n] for n in rows]) for name, (kind, each) in columns.items()}
        table = pa.table({name: _column(each, kind) for name, (kind, each) in columns.items()})
    for position, (name, (kind, values)) in enumerate(columns.items()):
        risky = (
            {text for text in set(values) if text and guard(text) != text}
            if kind == "string"
            else None
        )
        if risky:
            guarded = [guard(text) if text in risky else text for text in values]
            table = table.set_column(position, name, _column(guarded, kind))
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, text)
    yield "data/answers.csv", _for_spreadsheets(text.getvalue().to_pybytes())


def _column(values: list[Any], kind: str) -> Any:
    """An Arrow column. It is made from buffers because `pa.array` imports pandas, which is slow."""
    import pyarrow as pa

    chunks, form = [], pa.type_for_alias(kind)
    for start in range(0, len(values), _VALUES_A_CHUNK):
        part = values[start : start + _VALUES_A_CHUNK]
        buffers: list[Any] = [np.packbits([each is not None for each in part], bitorder="little")]
        if kind == "string":
            texts = [each.encode() if each else b"" for each in part]
            buffers += np.array([0, *accumulate(map(len, texts))], np.int32), b"".join(texts)
        else:
            buffers.append(np.array([0 if each is None else each for each in part], kind))
        chunks.append(pa.Array.from_buffers(form, len(part), list(map(pa.py_buffer, buffers))))
    return pa.chunked_array(chunks, form)


def _study_zip(report: Report) -> Files:
    archive = io.BytesIO()
    readme = write_up.readme(report, _ZIP_FOLDER)
    if isinstance(report.study, Withheld):
        readme += _NOT_THE_STUDY
    files = {"README.md": readme.encode()} | study_files(
        report.study, packed=report.study.has_long_history
    )
    with zipfile.ZipFile(archive, "w") as writer:
        for name, data in files.items():
            # A bare ZipInfo carries a fixed date, and these fix what varies by platform.
            member = zipfile.ZipInfo(f"{_ZIP_FOLDER}/{name}")
            member.create_system, member.external_attr = 3, 0o100644 << 16
            writer.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    yield "data/study.zip", archive.getvalue()


def _queue(report: Report, base_url: str | None) -> Files:
    cases = [(report.study.cases[index], why) for index, why in report.figures.queue.entries]
    yield "data/queue.csv", _csv(sheet_rows(report.study, cases, base_url or "../"))


def _csv(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    # Quoted, so that a spreadsheet which splits at semicolons cannot start a cell mid-text.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guard(v) if isinstance(v, str) else v for v in row] for row in rows)
    return _for_spreadsheets(text.getvalue().encode())


def _for_spreadsheets(data: bytes) -> bytes:
    """Excel needs a byte-order mark to read UTF-8. It trips some programs, so ASCII gets none."""
    return data if data.isascii() else codecs.BOM_UTF8 + data
