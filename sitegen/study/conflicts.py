"""Which row is the answer when several claim to be, and which columns tell rows apart."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

from sitegen.errors import Problem, quote
from sitegen.study.model import Answer, Study
from sitegen.study.runs import run_date, split
from sitegen.tables.cells import BadValue


def one_each(study: Study, rows: Iterable[Answer], problems: list[Problem]) -> list[Answer]:
    kept: dict[Hashable, Answer] = {}
    for row in rows:
        earlier = kept.setdefault(row.slot, row)
        if earlier is row or earlier == row:
            continue
        same_file = earlier.file == row.file
        if same_file and study.is_stale(row) and not study.is_stale(earlier):
            continue  # the case was edited, asked again, then changed back
        if same_file and (earlier.error is not None or study.is_stale(earlier)):
            kept[row.slot] = row
        else:
            message = (
                f"{quote(row.evaluator)} has a different row for case {quote(row.case)}, "
                f"pass {row.pass_}, at {earlier.file}:{earlier.line}"
            )
            remedy = "remove one, or give each repeat its own pass or run"
            problems.append(row.problem(message, remedy))
    return list(kept.values())


def bad_runs(rows: list[Answer]) -> dict[str, Problem]:
    """By each text that is no run's name: a problem at its first row."""
    problems = {}
    for run, row in {row.run: row for row in reversed(rows) if row.run}.items():
        try:
            run_date(run)
        except BadValue as bad:
            problems[run] = row.problem(bad.message, bad.remedy)
    return dict(reversed(problems.items()))


def without_foreign_columns(study: Study, rows: list[Answer]) -> list[Answer]:
    """Blanks `run` and `variant` where they are an older study's own columns.

    Values that the study declares are always read. An evaluator's others are read unless its rows
    are sound without them and would then give other figures.
    """
    noted = {(note.evaluator, note.run) for note in study.run_notes if note.run}

    def undeclared(row: Answer) -> bool:
        return (row.evaluator, row.run) not in noted and row.variant not in study.variants

    doubtful = {row.evaluator for row in rows if (row.run or row.variant) and undeclared(row)}
    foreign = {
        id_
        for id_ in doubtful
        if _are_foreign(study, [row for row in rows if row.evaluator == id_ and undeclared(row)])
    }
    if not foreign:
        return rows
    return [_bare(row) if row.evaluator in foreign and undeclared(row) else row for row in rows]


def _bare(row: Answer) -> Answer:
    return replace(row, run=None, variant=None)


def _are_foreign(study: Study, rows: list[Answer]) -> bool:
    with_them: list[Problem] = []
    without: list[Problem] = []
    marked, bare = one_each(study, rows, with_them), one_each(study, map(_bare, rows), without)
    if without:
        return len(with_them) >= len(without)
    if with_them or bad_runs(marked) or any(r.variant or study.is_stale(r) for r in marked):
        return True
    shown = map(_bare, split(marked, study.run_notes)[0])
    return {row.slot: row for row in shown} != {row.slot: row for row in bare}
