"""what-if.html: a month of the reader's own checks, at their own costs."""

from dataclasses import dataclass
from typing import Self

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from sitegen.pages.context import Context
from sitegen.pages.environment import Asset, asset, script
from sitegen.pages.page import Page
from sitegen.report import sampling, switch
from sitegen.report.formats import as_saved, clip, plural
from sitegen.report.model import Report
from sitegen.report.verdicts import Verdict
from sitegen.report.what_if import Words, words_of
from sitegen.scoring.what_if import Counts, Dial, count
from sitegen.scoring.what_if_month import Inputs, Month, months

_SCRIPTS = ("what_if_month", "spelt", "what_if")
_MOST = 10**12
# The worked example. Its mix and prices are the study's own.
_CHECKS, _MISS, _ALARM, _REVIEW, _MINUTES = 10_000, 50, 10, 4, 3


@dataclass(frozen=True)
class Field:
    """A number that the reader can type. `key` names it in the address."""

    key: str
    label: str
    # None is unknown.
    value: float | None
    unit: str = ""
    most: float = _MOST
    hint: str = ""
    href: str | None = None

    @property
    def text(self) -> str:
        return "" if self.value is None else f"{self.value:,.12g}"


@dataclass(frozen=True)
class Slider:
    label: str
    texts: list[str]


@dataclass(frozen=True)
class Form:
    checks: Field
    # For each outcome. The one at `rest` is not typed: it is what the others leave.
    shares: list[Field]
    rest: int
    costs: list[Field]
    prices: list[Field]
    sliders: list[Slider]


@dataclass(frozen=True, kw_only=True)
class WhatIfPage(Page):
    template = "what-if.html"

    counts: Counts
    words: Words
    form: Form
    # By way, cheapest first.
    example: dict[int, Month]
    # The verdict's headline, with its question as the detail.
    switch: Verdict | None
    source: str
    # For each way, the page that has its evidence.
    evidence: list[str | None]
    # What the script needs, as JSON.
    data: Markup
    script: Asset

    @classmethod
    def paths(cls, report: Report) -> list[str]:
        scored = any(score.coverage.count for score in report.figures.evaluators.values())
        return [cls.template] if scored else []

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report = context.report
        counts = count(report.figures)
        words = words_of(report, counts)
        form = _form(report, counts, words)
        inputs = Inputs(
            _CHECKS,
            [(share.value or 0) / 100 for share in form.shares],
            *(_MISS, _ALARM, _REVIEW, _MINUTES),
            prices={id_: f.value for id_, f in zip(counts.prices, form.prices, strict=True)},
            positions=[dial.start for dial in counts.dials],
        )
        data = {"counts": counts, "words": words, "form": form}
        return cls(
            title="What would a month of your checks cost?",
            description="Put in your own volume, mix and costs, and see which option costs least.",
            counts=counts,
            words=words,
            form=form,
            example={month.way: month for month in months(counts, inputs)},
            switch=_switch_note(report),
            source=sampling.source(report),
            evidence=[
                report.links.evaluator(way.evaluators[0])
                if way.setup == "alone"
                else "switch.html" * bool(way.evaluators)
                for way in counts.ways
            ],
            data=htmlsafe_json_dumps(data, default=vars, separators=(",", ":")),
            script=asset("what-if", "".join(map(script, _SCRIPTS)).encode()),
        )

    def files(self, context: Context, path: str) -> dict[str, bytes]:
        return super().files(context, path) | {self.script.path: self.script.data}


def _form(report: Report, counts: Counts, words: Words) -> Form:
    outcomes, question = counts.outcomes, report.question
    rest = max(
        range(len(outcomes)),
        key=lambda n: (
            outcomes[n].cases and outcomes[n].names == [question.negative],
            outcomes[n].cases,
        ),
    )
    # In hundredths of a percent, rounded down so that they never come to more than the whole.
    mix = (sum(report.figures.mix[o].value or 0 for o in each.names) for each in outcomes)
    parts = [int(10_000 * share + 1e-6) for share in mix]
    parts[rest] += 10_000 - sum(parts)
    shares = []
    for each, name, part in zip(outcomes, words.outcomes, parts, strict=True):
        only = each.names[0] if len(each.names) == 1 else None
        cases = report.links.cases(expected=report.links.outcome(only))
        href = cases if only and each.cases else None
        key = f"share.{only}" if only else "rarer" if each.cases else "unlabelled"
        hint = plural(each.cases, "labelled case")
        shares.append(Field(key, name, part / 100, "%", 100, hint, href))
    alarm = f"A {words.alarm}"
    mistakes = [Field("wrong", alarm, _ALARM, "$")]
    if question.positive:
        names = report.names.outcome
        quoted = {key: f"“{clip(name, among=names.values())}”" for key, name in names.items()}
        positive = quoted.pop(question.positive)
        other = _only(list(quoted.values()))
        # An abstention goes to a person, so it is no miss.
        decided = _only([name for key, name in quoted.items() if key != question.abstain])
        mistakes = [
            Field("miss", "A miss", _MISS, "$", hint=f"really {positive}, called {decided}"),
            Field("alarm", alarm, _ALARM, "$", hint=f"really {other}, called {positive}"),
        ]
    return Form(
        checks=Field("checks", "Checks a month", _CHECKS),
        shares=shares,
        rest=rest,
        costs=[
            *mistakes,
            Field("review", "A person’s review", _REVIEW, "$"),
            Field("minutes", "Time for a review", _MINUTES, "min"),
        ],
        prices=[
            Field(f"price.{id_}", report.name[id_], price and float(f"{price:.4g}"), "$")
            for id_, price in counts.prices.items()
        ],
        sliders=[_slider(report, dial) for dial in counts.dials],
    )


def _only(names: list[str]) -> str:
    return names[0] if len(names) == 1 else "something else"


def _slider(report: Report, dial: Dial) -> Slider:
    score = report.figures.switch
    assert score
    yes, no = (f"“{report.names.option[name]}”" for name in report.question.names[:2])
    labels = {
        "threshold": f"A {score.signal} of at least",
        "within": "A score this near a whole level",
        "low": f"{no}, if the probability of {yes} is at most",
        "high": f"{yes}, if its probability is at least",
    }
    return Slider(labels[dial.key], list(map(as_saved, dial.values)))


def _switch_note(report: Report) -> Verdict | None:
    wanted, score = report.study.settings.switch, report.figures.switch
    headline = switch.lead(report, score).headline if score else "Not known yet."
    return Verdict(headline, switch.question(report, wanted)) if wanted else None
