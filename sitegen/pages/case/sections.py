"""The blocks of a case page: evidence, distributions, and each pass's time, tokens and cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from math import isnan
from typing import Literal, NamedTuple

from markupsafe import Markup

from sitegen.pages.case import evidence
from sitegen.pages.environment import Asset, asset, later_style, macros
from sitegen.pages.marks import MOST_SLOTS, Mark, MarkRow
from sitegen.report import formats
from sitegen.report.model import Report
from sitegen.scoring.run import Run
from sitegen.study.model import Answer
from sitegen.study.slugs import slug

# Tables stay small enough to move to another page whole.
_PASSES_A_TABLE = 100
_CHARACTERS_A_TABLE = 20_000
# With more options than this, the expected and the likeliest come first.
_LISTED_IN_ORDER = 12
# So many passes fit beside the answers, and across a phone.
_COLUMNS_BESIDE = 5
_SMALLEST_BAR = 0.005
_DETAILS = {
    "model_ms": ("Request time", formats.duration),
    "wall_ms": ("End to end", formats.duration),
    "input_tokens": ("Tokens in", formats.number),
    "cached_tokens": ("Of which cached", formats.number),
    "output_tokens": ("Tokens out", formats.number),
    "confidence": ("Confidence", formats.as_saved),
}


@dataclass(frozen=True, slots=True)
class Section:
    """A rendered block, the part of the page that it goes in, and the stylesheets that it needs."""

    place: Literal["evidence", "distributions", "passes"]
    html: Markup
    styles: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Distribution:
    """One evaluator's probabilities for one case: a row for each option, a column for each pass."""

    evaluator: str
    anchor: str
    expected: str | None
    # Whether the probabilities come from log-probabilities.
    derived: bool
    # One for each pass, or one for all if they are the same.
    headings: list[str]
    wide: bool
    # Each option, with its cells.
    rows: list[tuple[str, Markup]]
    reordered: bool
    # A Score's unrounded value in each pass, on the scale on which it was saved.
    levels: list[float | None]
    variance: float | None

    @property
    def scrolls(self) -> bool:
        return self.reordered or len(self.headings) > _COLUMNS_BESIDE


class Pass(NamedTuple):
    """One answer to a case, with its column in the run's arrays."""

    column: int
    number: int
    answer: Answer
    mark: Mark


class CaseSections:
    """Renders the sections of one site's case pages."""

    def __init__(self, report: Report) -> None:
        self._report, self._macros = report, macros("case.html")
        self._details = {
            field: show
            for field, (_, show) in _DETAILS.items()
            if any(getattr(answer, field) is not None for answer in report.study.answers)
        }
        self._priced = any(score.usage.cost for score in report.figures.ranked)
        self._headings = [_DETAILS[field][0] for field in self._details] + ["Cost"] * self._priced
        self._block = macros("evidence.html").block
        self.word = report.names.pass_word
        self.words = "passes" if self.word == "pass" else "repeats"
        self.has_confidence = "confidence" in self._details
        self.pass_head = self._macros.pass_head([self.word.title(), "Answer", *self._headings])
        # A large site repeats these millions of times.
        self._probability = lru_cache(maxsize=50_000)(self._render_probability)
        self._row_start = lru_cache(maxsize=50_000)(self._render_row_start)
        self._group = cache(self._render_group)

    def stylesheet(self) -> Asset:
        """The rules that case pages share below their first screen.

        They name the columns of the pass-by-pass table, for a phone to show beside each figure.
        """
        css = later_style("base", "case") + "".join(
            f'.passes td:nth-child({position}){{--heading:"{heading}"}}'
            for position, heading in enumerate(self._headings, 3)
        )
        return asset("case", css.encode(), "css")

    def of(self, index: int, rows: dict[Run, MarkRow]) -> list[Section]:
        """Every section of the case at `index`, given each evaluator's marks for it."""
        sections = list(self._evidence(index))
        for run, row in rows.items():
            asked = [
                Pass(column, run.passes[column], answer, mark)
                for column, (answer, mark) in enumerate(
                    zip(run.rows[index], row.marks, strict=False)
                )
                if answer
            ]
            sections += self._distributions(run, index, asked)
            sections += self._passes(run, index, asked)
        return sections

    def _evidence(self, index: int) -> Iterator[Section]:
        for block in evidence.blocks(self._report.study.cases[index].evidence):
            styles = _needed(fields=block.fields, bare=block.kind == "bare")
            yield Section("evidence", self._block(block), block.styles + styles)

    def _distributions(self, run: Run, index: int, asked: list[Pass]) -> Iterator[Section]:
        report, id_ = self._report, run.evaluator.id
        expected, type_ = report.study.cases[index].expected, report.question.type
        for start in range(0, len(asked), _PASSES_A_TABLE):
            passes = asked[start : start + _PASSES_A_TABLE]
            values = []
            if type_ == "score":
                first = report.question.first_score
                values = (run.value[index, [each.column for each in passes]] + first).tolist()
            levels = [] if all(map(isnan, values)) else list(map(_known, values))
            headings = [f"{self.word.title()} {each.number}" for each in passes]
            if len(asked) == len(passes) > 1 and _alike(passes) and len(set(levels)) <= 1:
                headings = [f"The same in all {len(passes)} {self.words}"]
                passes, levels = passes[:1], levels[:1]
            rows = self._probability_rows(passes, expected)
            if not (rows or levels):
                continue
            table = Distribution(
                evaluator=report.name[id_],
                anchor=f"{slug(id_)}-distribution" + (f"-{start + 1}" if start else ""),
                expected=expected,
                derived=run.evaluator.probabilities_from is not None,
                headings=headings,
                wide=len(passes) > MOST_SLOTS,
                rows=rows,
                reordered=len(rows) > _LISTED_IN_ORDER,
                levels=levels,
                variance=_known(float(run.variances[index])),
            )
            html = self._macros.distribution(report.names, self.word, self.words, table)
            yield Section("distributions", html)

    def _probability_rows(
        self, asked: list[Pass], expected: str | None
    ) -> list[tuple[str, Markup]]:
        question, answers = self._report.question, [each.answer for each in asked]
        saved = [answer.probabilities or {} for answer in answers]
        options = question.names
        if question.type == "noul":
            saved = [
                each if answer.probability is None else each | {options[0]: answer.probability}
                for answer, each in zip(answers, saved, strict=True)
            ]
            options = [option for option in options if any(option in each for each in saved)]
        if not any(saved):
            return []
        if len(options) > _LISTED_IN_ORDER:
            mass = {option: sum(each.get(option, 0) for each in saved) for option in options}
            options = sorted(options, key=lambda option: (option != expected, -mass[option]))
        # Saved probabilities sum to 1, which leaves nothing for an option that they omit.
        absent = None if question.type == "noul" else 0.0
        passes = [(one.mark, each) for one, each in zip(asked, saved, strict=True)]

        def cell(option: str, mark: Mark, each: dict[str, float]) -> str:
            value = each.get(option, absent if each else None)
            if len(options) == 1:
                return self._probability(value, mark.css_class, mark.label)
            if mark.answer == option:
                return self._probability(value, mark.css_class, "chosen")
            return self._probability(value, "", "")

        return [
            (option, Markup("".join([cell(option, mark, each) for mark, each in passes])))
            for option in options
        ]

    def _render_probability(self, value: float | None, css_class: str, remark: str) -> str:
        bar = None if value is None or value < _SMALLEST_BAR else round(value * 100)
        return str(self._macros.probability(value, bar, css_class, remark))

    def _passes(self, run: Run, index: int, asked: list[Pass]) -> Iterator[Section]:
        """Groups of rows of the pass-by-pass table, each under its evaluator's name."""
        costs = run.cost[index].tolist()
        rows: list[str] = []
        size = 0
        for column, number, answer, mark in asked:
            values = [show(getattr(answer, field)) for field, show in self._details.items()]
            if self._priced:
                values.append(formats.dollars(_known(costs[column])))
            start = self._row_start(run, number, mark.css_class, mark.label)
            # Our own formats hold nothing to escape.
            row = "<td>".join([start, *values])
            for heading, text in _remarks(answer, run):
                row += str(self._macros.remark(heading, text, len(values) + 1))
            rows.append(row)
            if (size := size + len(row)) > _CHARACTERS_A_TABLE or number == asked[-1].number:
                html = Markup("".join([self._group(run), *rows]))
                yield Section("passes", html)
                rows, size = [], 0

    def _render_row_start(self, run: Run, number: int, css_class: str, label: str) -> str:
        anchor = f"{slug(run.evaluator.id)}-pass-{number}"
        return str(self._macros.pass_start(anchor, number, css_class, label))

    def _render_group(self, run: Run) -> str:
        evaluator = run.evaluator
        basis = self._report.figures.evaluators[evaluator.id].usage.cost_basis
        facts = filter(None, [evaluator.model, evaluator.runner, basis and f"cost: {basis}"])
        name = self._report.name[evaluator.id]
        return str(self._macros.pass_group(name, facts, len(self._headings) + 2))


def _alike(passes: list[Pass]) -> bool:
    first, *others = ((p.mark, p.answer.probability, p.answer.probabilities) for p in passes)
    return all(other == first for other in others)


def _known(value: float) -> float | None:
    return None if isnan(value) else value


def _needed(**styles: object) -> tuple[str, ...]:
    """The names whose values are true."""
    return tuple(filter(styles.get, styles))


def _remarks(answer: Answer, run: Run) -> list[tuple[str, str]]:
    """The heading and text of each thing that an answer saved in words."""
    served = answer.model if answer.model != run.evaluator.model else None
    texts = (answer.error, answer.raw, answer.rationale, served)
    if not any(texts):
        return []
    most = _CHARACTERS_A_TABLE
    return [
        (heading, text if len(text) <= most else f"{text[:most]}… (whole in the downloads)")
        for heading, text in zip(("Error", "Output", "Rationale", "Served"), texts, strict=True)
        if text
    ]
