"""A page for each case."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest

import numpy as np
from markupsafe import Markup

from sitegen.render import evidence, marks, words
from sitegen.render.report import Report
from sitegen.render.theme import Theme, macros
from sitegen.scoring.grid import Run
from sitegen.study.model import Answer, Case
from sitegen.study.slugs import slug

# Compressed bytes. A heavier case continues on further pages.
_PAGE_BUDGET = 95_000
_PASSES_A_TABLE = 100
_LONG_TEXT = 20_000
_LISTED_IN_ORDER = 12
_PLACES = ("evidence", "distributions", "passes")
_DETAILS = {
    "model_ms": ("Model time", words.duration),
    "wall_ms": ("End to end", words.duration),
    "input_tokens": ("Tokens in", words.number),
    "cached_tokens": ("Of which cached", words.number),
    "output_tokens": ("Tokens out", words.number),
    "confidence": ("Confidence", words.as_saved),
}


@dataclass(frozen=True, slots=True)
class Section:
    """A rendered block, and the part of the page that it belongs in."""

    place: str
    html: Markup


class CasePages:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._report = report = theme.report.below()
        self._runs = [report.grid.runs[score.id] for score in report.figures.ranked]
        self._macros = macros("case_parts.html")
        self._details = {
            field: shown
            for field, shown in _DETAILS.items()
            if any(getattr(answer, field) is not None for answer in report.study.answers)
        }
        self._priced = any(score.usage.cost for score in report.figures.ranked)
        self._headings = [heading for heading, _ in self._details.values()]
        self._headings += ["Cost"] * self._priced
        self._flagged = report.figures.second_look
        # Most cases share their pattern of answers, and their cells, with many others.
        self._summary = lru_cache(maxsize=20_000)(self._render_summary)
        self._legend = lru_cache(macros("parts.html").legend)
        self._asked = _asked(report)
        self._cell = lru_cache(maxsize=20_000)(self._macros.probability)

    def pages(self, index: int) -> Iterator[tuple[str, bytes]]:
        case = self._report.study.cases[index]
        sections = [
            *(Section("evidence", self._macros.block(b)) for b in evidence.blocks(case.evidence)),
            *(s for run in self._runs for s in self._distributions(run, index, case)),
            *(s for run in self._runs for s in self._passes(run, index, case)),
        ]
        stem = f"case/{slug(case.id)}"
        page = self._render(index, [f"{stem}.html"], 0, sections)
        if len(page) < _PAGE_BUDGET or _weight(page) < _PAGE_BUDGET:
            yield f"{stem}.html", page
            return
        parts = _pack(sections, _weight(self._render(index, [f"{stem}.html"], 0, [])))
        paths = [f"{stem}.html", *(f"{stem}.{n}.html" for n in range(2, len(parts) + 1))]
        for number, part in enumerate(parts):
            yield paths[number], self._render(index, paths, number, part)

    def _render(self, index: int, paths: list[str], part: int, sections: list[Section]) -> bytes:
        report, cases = self._report, self._report.study.cases
        case, names = cases[index], report.names
        given = [tuple(answer.answer for answer in run.rows[index]) for run in self._runs]
        total, right = sum(map(len, given)), int(report.grid.right_answers[index])
        label = names.full[case.expected] if case.expected is not None else None
        if label is None:
            finding = f"{words.plural(total, 'answer')}, awaiting a label"
        else:
            verb = "matches" if right == 1 else "match"
            finding = f"{right:,} of {words.plural(total, 'answer')} {verb} the label"
        scores = ", ".join(
            f"{report.name[run.evaluator.id]} {marks.fraction(case.expected, answers)}".strip()
            for run, answers in zip(self._runs, given, strict=True)
        )
        shown = {answer for answers in given for answer in answers}
        return self._theme.page(
            "case.html",
            paths[part],
            f"{words.shorten(case.id, 80)}: {finding}",
            f"Expected: {label or 'not yet labelled'}. {finding}. {scores}",
            case=case,
            label=label,
            finding=finding,
            doubted=bool(self._flagged and self._flagged.cases[index]),
            previous=cases[index - 1].id if index else None,
            next=cases[index + 1].id if index + 1 < len(cases) else None,
            summaries=[
                self._summary(run, case.expected, answers)
                for run, answers in zip(self._runs, given, strict=True)
            ],
            legend=self._legend(frozenset(marks.kind(names, case.expected, a) for a in shown)),
            asked=self._asked,
            has_confidence="confidence" in self._details,
            paths=paths,
            part=part,
            **{
                place: [section.html for section in sections if section.place == place]
                for place in _PLACES
            },
        )

    def _render_summary(self, run: Run, expected: str | None, given: tuple[str | None]) -> Markup:
        report, id_ = self._report, run.evaluator.id
        href = report.links.evaluator(id_)
        return Markup(
            self._macros.summary(report.names, report.name[id_], href, run, expected, given)
        )

    def _distributions(self, run: Run, index: int, case: Case) -> Iterator[Section]:
        question, names = self._report.question, self._report.names
        for columns, anchor in _tables(run, "distribution"):
            answers = run.rows[index][columns]
            rows = self._probability_rows(run, index, answers, case.expected)
            levels = None
            if question.type == "score" and not np.isnan(run.value[index, columns]).all():
                levels = [None if np.isnan(v) else v for v in run.value[index, columns].tolist()]
            if rows or levels:
                name = self._report.name[run.evaluator.id]
                html = self._macros.distribution(
                    question, names, name, anchor, run.passes[columns], rows, levels, case.expected
                )
                yield Section("distributions", html)

    def _probability_rows(
        self, run: Run, index: int, answers: list[Answer], expected: str | None
    ) -> list[tuple[str, Markup]]:
        question, names = self._report.question, self._report.names
        saved = [answer.probabilities for answer in answers]
        options = question.names
        if question.type == "noul":
            saved = [
                each if a.probability is None else {options[0]: a.probability}
                for a, each in zip(answers, saved, strict=True)
            ]
            options = [o for o in options if any(o in (each or ()) for each in saved)]
        if not any(saved):
            return []
        if len(options) > _LISTED_IN_ORDER:
            mass = {o: sum((each or {}).get(o, 0) for each in saved) for o in options}
            options = sorted(options, key=lambda o: (o != expected, -mass[o]))
        kinds = [marks.kind(names, expected, answer.answer) for answer in answers]
        rows = []
        for option in options:
            cells = []
            for answer, each, kind in zip(answers, saved, kinds, strict=True):
                chosen = "chosen" if answer.answer == option else ""
                if len(options) == 1:
                    chosen = marks.label(names, answer.answer)
                cells.append(
                    self._cell(each.get(option) if each else None, chosen and kind, chosen)
                )
            rows.append((option, Markup("".join(cells))))
        return rows

    def _passes(self, run: Run, index: int, case: Case) -> Iterator[Section]:
        """A table's worth at a time, so that long model output can spill onto another page."""
        report, id_ = self._report, run.evaluator.id
        stem, rows, size, first = slug(id_), [], 0, True
        for position, answer in enumerate(run.rows[index]):
            values = [show(getattr(answer, field)) for field, (_, show) in self._details.items()]
            if self._priced:
                cost = float(run.cost[index, position])
                values.append(words.dollars(cost if cost == cost else None))
            remarks = _remarks(answer, run)
            size += 200 + sum(len(text) for _, text in remarks)
            kind = marks.kind(report.names, case.expected, answer.answer)
            label = marks.label(report.names, answer.answer)
            rows.append(
                (
                    f"{stem}-pass-{run.passes[position]}",
                    run.passes[position],
                    kind,
                    label,
                    values,
                    remarks,
                )
            )
            if size > _LONG_TEXT or position + 1 == len(run.passes):
                basis = report.figures.evaluators[id_].usage.cost_basis
                html = self._macros.passes(
                    report.name[id_], run.evaluator, basis, self._headings, rows, first
                )
                yield Section("passes", html)
                rows, size, first = [], 0, False


def _asked(report: Report) -> str:
    options = words.listed(list(report.names.option.values()), 8, "or")
    instructions = words.shorten(report.question.instructions or "", 600)
    return f"{instructions} The options: {options}.".lstrip()


def _tables(run: Run, what: str) -> Iterator[tuple[slice, str]]:
    for start in range(0, len(run.passes), _PASSES_A_TABLE):
        anchor = f"{slug(run.evaluator.id)}-{what}" + (f"-{start + 1}" if start else "")
        yield slice(start, start + _PASSES_A_TABLE), anchor


def _remarks(answer: Answer, run: Run) -> list[tuple[str, str]]:
    served = answer.model if answer.model != run.evaluator.model else None
    texts = (answer.error, answer.raw, answer.rationale, served)
    if not any(texts):
        return []
    return [
        (heading, text if len(text) <= _LONG_TEXT else f"{text[:_LONG_TEXT]}… (whole in the data)")
        for heading, text in zip(("Error", "Output", "Rationale", "Served"), texts, strict=True)
        if text
    ]


def _weight(html: bytes) -> int:
    return len(zlib.compress(html, 1))


def _pack(sections: list[Section], frame: int) -> list[list[Section]]:
    """The places take turns, so that the first page shows the start of each."""
    by_place = [[s for s in sections if s.place == place] for place in _PLACES]
    parts: list[list[Section]] = [[]]
    weight = frame
    for section in filter(None, chain.from_iterable(zip_longest(*by_place))):
        size = _weight(section.html.encode())
        if weight + size > _PAGE_BUDGET and parts[-1]:
            parts.append([])
            weight = frame
        parts[-1].append(section)
        weight += size
    return parts
