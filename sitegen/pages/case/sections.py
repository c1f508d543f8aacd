"""The blocks of a case page: evidence, probabilities, what the evaluators wrote, and costs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import isnan
from typing import Literal, NamedTuple

from markupsafe import Markup

from sitegen.pages.case import evidence
from sitegen.pages.environment import macros
from sitegen.pages.marks import MOST_SLOTS, Mark, MarkRow
from sitegen.report import formats
from sitegen.report.model import Report
from sitegen.scoring.run import Run
from sitegen.study.model import Answer
from sitegen.study.slugs import slug

# Tables stay small enough to move to another page whole.
_PASSES_A_TABLE = 100
_REMARK_CHARACTERS = 20_000
# With more options than this, the expected and the likeliest come first.
_LISTED_IN_ORDER = 12
# So many passes fit beside the answers, and across a phone.
_COLUMNS_BESIDE = 5
_SMALLEST_BAR = 0.005


@dataclass(frozen=True, slots=True)
class Section:
    """A rendered block, the part of the page that it goes in, and the stylesheets that it needs."""

    place: Literal["evidence", "distributions", "remarks", "usage"]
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
    # Whether some answer is not the option that it gave the highest probability.
    unlikely: bool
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

    def __init__(self, report: Report, blocks: evidence.Blocks) -> None:
        self._blocks = blocks
        self._report, self._macros = report, macros("case.html")
        self._block = macros("evidence.html").block
        self.word = report.names.pass_word
        self.words = "passes" if self.word == "pass" else "repeats"
        self.has_confidence = any(each.confidence is not None for each in report.study.answers)
        # A large site repeats these millions of times.
        self._probability = lru_cache(maxsize=50_000)(self._render_probability)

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
            sections += self._remarks(run, asked)
            sections += self._usage(run, index, asked)
        return sections

    def _evidence(self, index: int) -> Iterator[Section]:
        case = self._report.study.cases[index]
        for block in self._blocks.get(case.id) or evidence.blocks(case.evidence):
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
                unlikely=len(rows) > 1 and any(map(_unlikely, passes)),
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
        passes = list(zip(asked, saved, strict=True))

        def cell(option: str, one: Pass, each: dict[str, float]) -> str:
            value, mark = each.get(option, absent if each else None), one.mark
            if len(options) == 1:
                return self._probability(value, mark.css_class, mark.label)
            if mark.answer == option:
                return self._probability(
                    value, mark.css_class, "chosen" + " anyway" * _unlikely(one)
                )
            return self._probability(value, "", "")

        return [
            (option, Markup("".join([cell(option, one, each) for one, each in passes])))
            for option in options
        ]

    def _render_probability(self, value: float | None, css_class: str, remark: str) -> str:
        bar = None if value is None or value < _SMALLEST_BAR else round(value * 100)
        return str(self._macros.probability(value, bar, css_class, remark))

    def _remarks(self, run: Run, asked: list[Pass]) -> Iterator[Section]:
        """What it saved in words. Passes that say the same share one copy."""
        alike: dict[tuple[Mark, tuple[tuple[str, str], ...]], list[str]] = {}
        for each in asked:
            if texts := _texts(each.answer, run):
                alike.setdefault((each.mark, texts), []).append(str(each.number))
        name = self._report.name[run.evaluator.id]
        for (mark, texts), numbers in alike.items():
            which = f"{self.words if numbers[1:] else self.word} {formats.listed(numbers, 10)}"
            yield Section("remarks", self._macros.remark(name, which, mark.label, texts))

    def _usage(self, run: Run, index: int, asked: list[Pass]) -> Iterator[Section]:
        """Each figure that it saved, in pass order. The downloads have the tokens."""
        answers, costs = [each.answer for each in asked], run.cost[index].tolist()
        clock = "model_ms" if any(a.model_ms is not None for a in answers) else "wall_ms"
        basis = self._report.figures.evaluators[run.evaluator.id].usage.cost_basis
        figures = (
            (formats.CLOCKS[clock], formats.duration, [getattr(a, clock) for a in answers]),
            (f"cost ({basis})", formats.dollars, [_known(costs[each.column]) for each in asked]),
            ("confidence", formats.as_saved, [a.confidence for a in answers]),
        )
        lines = [
            f"{title} {', '.join(map(show, values))}"
            for title, show, values in figures
            if values.count(None) < len(values)
        ]
        if lines:
            name = self._report.name[run.evaluator.id]
            yield Section("usage", self._macros.usage(name, "; ".join(lines)))


def _unlikely(each: Pass) -> bool:
    saved, given = each.answer.probabilities, each.mark.answer
    return bool(saved and given is not None and saved.get(given, 0) < max(saved.values()))


def _alike(passes: list[Pass]) -> bool:
    first, *others = ((p.mark, p.answer.probability, p.answer.probabilities) for p in passes)
    return all(other == first for other in others)


def _known(value: float) -> float | None:
    return None if isnan(value) else value


def _needed(**styles: object) -> tuple[str, ...]:
    """The names whose values are true."""
    return tuple(filter(styles.get, styles))


def _texts(answer: Answer, run: Run) -> tuple[tuple[str, str], ...]:
    """The heading and text of each thing that an answer saved in words."""
    served = answer.model if answer.model != run.evaluator.model else None
    texts = (answer.error, answer.raw, answer.rationale, served)
    if not any(texts):
        return ()
    most = _REMARK_CHARACTERS
    return tuple(
        (heading, text if len(text) <= most else f"{text[:most]}… (whole in the downloads)")
        for heading, text in zip(("Error", "Output", "Rationale", "Served"), texts, strict=True)
        if text
    )
