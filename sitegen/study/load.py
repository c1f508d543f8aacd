"""Reads a study folder, gathering every problem on the way."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic_core import to_json

from sitegen.errors import Problem, StudyError, quote
from sitegen.study import labels_file, lock, policy, runs_file, settings_file
from sitegen.study.conflicts import bad_runs, one_each, without_foreign_columns
from sitegen.study.memo import Memo
from sitegen.study.memory import collector_paused
from sitegen.study.model import Answer, Case, Lock, Study
from sitegen.study.rows import ANSWER_FIELDS, CASE_FIELDS, AnswerParser, CaseParser
from sitegen.study.runs import RunNote
from sitegen.study.scale import scale_problems
from sitegen.study.settings import Question, Sampling, Settings
from sitegen.study.size_limits import (
    MAX_ANSWERS,
    MAX_CASES,
    MAX_EVALUATORS,
    MAX_PROBABILITIES,
    MAX_TAGS,
)
from sitegen.tables.cells import BadValue, as_text, caseless, fold
from sitegen.tables.read import SUFFIXES, Row, Table, decode_text, read_bytes, read_table

T = TypeVar("T")
_LITTER = re.compile(r"^(\.|~\$)|~$|^(thumbs\.db|desktop\.ini)$", re.I)


@collector_paused()
def read_study(folder: Path, problems: list[Problem], memo: Memo | None = None) -> Study:
    """Whatever can be read. Raises only when study.toml or the corpus is unusable as a whole."""
    rejected: set[str] = set()
    study = read_corpus(folder, problems, rejected)
    with _gathered(problems):
        study.method = read_text(folder, "method.md")
    with _gathered(problems):
        study.limits = read_text(folder, "limits.md")
    with _gathered(problems):
        if (text := read_text(folder, policy.NAME)) is not None:
            study.policy = policy.parse_policy(text)
    ids = {case.id for case in study.cases}
    with _gathered(problems):
        record = inside(folder, folder / labels_file.NAME)
        study = replace(study, labels=labels_file.read_labels(record, study, rejected, problems))
    try:
        study = replace(study, run_notes=read_notes(folder))
    except StudyError as error:  # without their wording, sound answers would look stale
        raise StudyError(*problems, *error.problems) from None
    rows = _result_rows(folder, study.question, ids | rejected, problems, memo)
    known = list(_within_limits(row for row in rows if row.case in ids))
    return study.with_answers(settle(study, without_foreign_columns(study, known), problems))


def read_notes(folder: Path) -> list[RunNote]:
    return runs_file.parse_notes(read_text(folder, runs_file.NAME) or "")


def read_corpus(folder: Path, problems: list[Problem], rejected: set[str] | None = None) -> Study:
    """The settings, cases and lock alone."""
    settings = read_settings(folder)
    corpus = corpus_path(folder)
    before = len(problems)
    frozen: Lock | None = None
    damaged: list[Problem] = []
    with _gathered(damaged):
        if (text := read_text(folder, lock.NAME)) is not None:
            frozen = lock.parse_lock(text)
    table = read_table(inside(folder, corpus), corpus.name, CASE_FIELDS, problems)
    cases = parse_cases(settings.question, table, problems, rejected, frozen, settings.sample)
    if not cases:
        raise StudyError(*problems)
    study = Study(settings, cases, cases_file=corpus.name, folder=folder.absolute())
    # Against part of a corpus, the lock would only repeat the problems found above.
    if len(problems) == before:
        study.lock = frozen
    problems.extend(damaged)
    return study


def read_settings(folder: Path) -> Settings:
    """study.toml alone. For a suite's folder, the error says which studies to name instead."""
    if (text := read_text(folder, settings_file.NAME)) is not None:
        return settings_file.parse_settings(text)
    from sitegen.study.suite import NAME, read_suite, studies_in

    if suite := read_suite(folder):
        folders = " or ".join(str(folder / name) for name in suite.settings.studies)
        message = "this is a suite, where one study is wanted"
        raise StudyError(Problem(str(folder / NAME), None, message, f"name {folders} instead"))
    remedy = "name a study's folder, or make one with `sitegen init` or `sitegen import`"
    if names := studies_in(folder):
        listing = f'title = "…" and studies = {to_json(names).decode()}'
        remedy = f"name one study, such as {folder / names[0]}, or make a suite of them: write "
        remedy += f"{folder / NAME} with the lines {listing}"
    raise StudyError(
        Problem(str(folder / settings_file.NAME), None, "there is no such file", remedy)
    )


@contextmanager
def _gathered(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        problems.extend(error.problems)


def corpus_path(folder: Path) -> Path:
    found = [
        p for p in visible_in(folder) if p.stem.lower() == "cases" and p.suffix.lower() in SUFFIXES
    ]
    if not found:
        remedy = "add cases.jsonl, cases.csv or cases.parquet beside study.toml"
        raise StudyError(Problem("cases.jsonl", None, "the study has no corpus", remedy))
    if len(found) > 1:
        raise StudyError(Problem(found[1].name, None, f"{found[0].name} exists too", "keep one"))
    return found[0]


def parse_cases(
    question: Question,
    table: Table,
    problems: list[Problem],
    rejected: set[str] | None = None,
    frozen: Lock | None = None,
    sample: Sampling | None = None,
) -> list[Case]:
    """`rejected` receives the ids of faulty rows, so that their answers raise no second problem.

    `sample` is that of a stored study.
    """
    parser = CaseParser(question, table, frozen)

    def parse(line: int, row: Row) -> Case:
        try:
            return parser(line, row)
        except BadValue:
            with suppress(BadValue):
                ids = [as_text(value) for name, value in row.items() if fold(name) == "id"]
                if rejected is not None:
                    rejected.update(ids, map(str.strip, ids))
            raise

    before = len(problems)
    cases: dict[str, Case] = {}
    tags: set[str] = set()
    for case in parsed(table, parse, problems):
        tags.update(case.tags)
        if len(tags) > MAX_TAGS:
            message = f"the cases have {len(tags):,} names of tags, and the limit is {MAX_TAGS}"
            raise StudyError(
                Problem(table.name, case.line, message, "keep those that you slice by")
            )
        if (first := cases.setdefault(case.id, case)) is not case:
            message = f"id {quote(case.id)} is also on line {first.line}"
            problems.append(Problem(table.name, case.line, message, "give each case its own id"))
        if len(cases) > MAX_CASES:
            message = f"the corpus has more than {MAX_CASES:,} cases"
            raise StudyError(Problem(table.name, case.line, message, "split it, or take a sample"))
    if not cases and len(problems) == before:
        problems.append(Problem(table.name, 1, "the corpus has no cases", "add at least one"))
    if parser.odd_sample and sample == "chosen":
        # An older study's own column. Without it no label counts as random, which is safe.
        for case in cases.values():
            case.label_sample = None
    elif parser.odd_sample:
        problems.append(parser.odd_sample)
    if table.delimited:  # where people type them; a program means both `mW` and `MW`
        _respell_tags(list(cases.values()))
    return list(cases.values())


def _respell_tags(cases: list[Case]) -> None:
    """`North` and `north` are one slice, under the commoner spelling."""
    counts = Counter(pair for case in cases for pair in case.tags.items())
    usual: dict[tuple[str, str], str] = {}
    spelling = {
        (name, value): usual.setdefault((name, caseless(value)), value)
        for name, value in sorted(counts, key=lambda pair: (-counts[pair], pair))
    }
    if len(usual) < len(spelling):
        for case in cases:
            case.tags = {name: spelling[name, value] for name, value in case.tags.items()}


def parse_answers(
    question: Question, case_ids: set[str], table: Table, evaluator: str, problems: list[Problem]
) -> Iterator[Answer]:
    """`evaluator` is for rows that name none."""
    return parsed(table, AnswerParser(question, case_ids, table, evaluator), problems)


def settle(study: Study, rows: Iterable[Answer], problems: list[Problem]) -> list[Answer]:
    """One answer for each evaluator, run, variant, case and pass."""
    kept = one_each(study, _within_limits(rows), problems)
    if bad := bad_runs(kept):
        problems += bad.values()
        kept = [row for row in kept if row.run not in bad]
    if study.question.type == "score":
        problems.extend(scale_problems(study.question, kept))
    return kept


def _within_limits(rows: Iterable[Answer]) -> Iterator[Answer]:
    evaluators: set[str] = set()
    probabilities = 0
    for count, row in enumerate(rows, 1):
        if count > MAX_ANSWERS:
            raise StudyError(row.problem(f"over {MAX_ANSWERS:,} answers", "split the study"))
        evaluators.add(row.evaluator)
        if len(evaluators) > MAX_EVALUATORS:
            message = f"this makes {len(evaluators)} evaluators, and the limit is {MAX_EVALUATORS}"
            raise StudyError(row.problem(message, "split the study"))
        if (
            row.probabilities
            and (probabilities := probabilities + len(row.probabilities)) > MAX_PROBABILITIES
        ):
            raise StudyError(
                row.problem(f"over {MAX_PROBABILITIES:,} probabilities", "split the study")
            )
        yield row


def parsed(table: Table, parse: Callable[[int, Row], T], problems: list[Problem]) -> Iterator[T]:
    for line, row in table.rows:
        try:
            yield parse(line, row)
        except BadValue as bad:
            problems.append(Problem(table.name, line, bad.message, bad.remedy))


def _result_rows(
    folder: Path, question: Question, case_ids: set[str], problems: list[Problem], memo: Memo | None
) -> Iterator[Answer]:
    def rows_of(path: Path, name: str, found: list[Problem]) -> Iterator[Answer]:
        with _gathered(found):
            table = read_table(path, name, ANSWER_FIELDS, found)
            yield from parse_answers(question, case_ids, table, path.stem, found)

    def whole(path: Path, name: str) -> tuple[list[Answer], list[Problem]]:
        found: list[Problem] = []
        return list(rows_of(path, name, found)), found

    for path in visible_in(folder / "results"):
        name = f"results/{path.name}"
        if path.is_dir() or path.suffix.lower() not in SUFFIXES:
            if path.suffix.lower() != ".md" and (visible_in(path) or not path.is_dir()):
                remedy = "save answers as CSV, JSONL or Parquet in results/ itself, or move it out"
                problems.append(Problem(name, None, "no answers can be read from this", remedy))
            continue
        with _gathered(problems):
            inside(folder, path)
            if memo is None:
                yield from rows_of(path, name, problems)
                continue
            inputs = name, memo.stamp(path), question.model_dump_json(), frozenset(case_ids)
            rows, found = memo.reuse(inputs, partial(whole, path, name))
            problems += found
            yield from rows


def visible_in(folder: Path) -> list[Path]:
    # Editors and file managers leave locks, backups and resource files.
    return sorted(path for path in folder.glob("*") if not _LITTER.search(path.name))


def inside(folder: Path, path: Path) -> Path:
    """The path, unless a link takes it out of the folder."""
    if path.exists() and not path.resolve().is_relative_to(folder.resolve()):
        name = path.relative_to(folder).as_posix()
        remedy = "copy the file into the study, if it is meant to be published"
        raise StudyError(Problem(name, None, "this is a link that leads out of the study", remedy))
    return path


def read_text(folder: Path, name: str) -> str | None:
    """The text of a file in the folder, or None if there is none."""
    path = folder / name
    if not (path.exists() or path.is_symlink()):
        return None
    return (
        decode_text(read_bytes(inside(folder, path), name))
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )
