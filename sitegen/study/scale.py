"""Checks that saved scores count from where the study says, or else from 0."""

from collections.abc import Iterable, Iterator
from statistics import median

from sitegen.errors import Problem, plural, quote
from sitegen.study.model import Answer
from sitegen.study.settings import Question

_ENOUGH_SCORES = 3
# An expected level strays from the likeliest one, but not usually this far.
_FAR = 0.75


def score_shift(gaps: list[float]) -> float | None:
    """How far scores usually lie from their answers' levels, if there are enough to tell."""
    return median(gaps) if len(gaps) >= _ENOUGH_SCORES else None


def scale_problems(question: Question, answers: Iterable[Answer]) -> Iterator[Problem]:
    """One problem for each run in each file whose scores might be misread."""
    scored: dict[tuple[str, str, str | None], list[tuple[float, Answer]]] = {}
    for row in answers:
        if row.answer and row.score is not None:
            scored.setdefault((row.file, row.evaluator, row.run), []).append((row.score, row))
    for rows in scored.values():
        if problem := _problem(question, rows):
            yield problem


def _level(question: Question, row: Answer) -> float | None:
    """The level, from 0, that the row gives apart from its score."""
    if row.answer and not row.implied:
        return question.index[row.answer]
    if row.probabilities:
        return sum(question.index[name] * p for name, p in row.probabilities.items())
    return None


def _problem(question: Question, rows: list[tuple[float, Answer]]) -> Problem | None:
    gaps = [
        (score - question.first_score - level, row)
        for score, row in rows
        if (level := _level(question, row)) is not None
    ]
    shift = median(gap for gap, _ in gaps) if gaps else 0
    scores, lowest = f"the scores of {quote(rows[0][1].evaluator)}", quote(question.names[0])
    top, highest = max(rows, key=lambda pair: pair[0])
    in_doubt = question.scores_from is None and all(score >= 1 for score, _ in rows)
    remedy = f"count scores from {question.first_score}, which is {lowest}"
    if in_doubt:
        remedy = f"if {lowest} scores 1, add scores_from = 1 under [question] in study.toml"

    if abs(shift) >= _FAR and (in_doubt or len(gaps) >= _ENOUGH_SCORES):
        side = "above" if shift > 0 else "below"
        message = f"{scores} lie about {plural(round(abs(shift)), 'level')} {side} its answers"
        return next(row for gap, row in gaps if gap / shift > 0.5).problem(message, remedy)
    if top > question.first_score + len(question.names) - 1:
        return highest.problem(f"score is {top:g}, above the top level counting from 0", remedy)
    if in_doubt and not gaps:
        message = f"{scores} could count from 0 or from 1"
        return rows[0][1].problem(message, f"{remedy}; if it scores 0, add scores_from = 0")
    return None
