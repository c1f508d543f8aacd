"""All that the what-if page says of a month. Its script fills in the same phrases."""

import math
from dataclasses import dataclass

from sitegen.report.formats import listed
from sitegen.report.model import Report
from sitegen.report.verdicts import Verdict
from sitegen.scoring.what_if import Counts, Outcome, Way
from sitegen.scoring.what_if_month import Inputs, Month

_PHRASES = {
    "cheapest": "{best} looks cheapest: about {cost} a month, counting mistakes and reviews.",
    "floor": "{best} may be cheapest: about {cost} a month, plus model calls.",
    "unlabelled": "Too few labels to tell.",
    "no label": "No labelled case is {outcomes}.",
    "refused": "But this study does not support switching to it.",
    "dearer": "{next} would cost about {cost}, mainly because of {cause}.",
    "close": "{next} could be just as cheap.",
    "others": "So could some of the other options.",
    "misses": "misses",
    "alarms": "false alarms",
    "reviews": "reviews",
    "calls": "model calls",
    "range": "{low} to {high}",
    "unapproved": "no go-ahead from this study",
    "unpriced": "price of calls unknown",
    "incomplete": "was not asked every labelled case",
}


@dataclass(frozen=True)
class Words:
    ways: list[str]
    outcomes: list[str]
    # The headings of the counts that the table shows, by their keys.
    columns: dict[str, str]
    phrases: dict[str, str]


@dataclass(frozen=True)
class Telling:
    lead: Verdict
    # For each way that is shown, cheapest first: its position, and the texts of its row.
    rows: list[tuple[int, list[str]]]


def words_of(report: Report, counts: Counts) -> Words:
    def way_name(way: Way) -> str:
        names = [report.name[id_] for id_ in way.evaluators] + ["a person"] * (
            way.setup == "person"
        )
        return (
            " with help from ".join(names)
            if len(names) > 1
            else f"{(names or ['Human review'])[0]} alone"
        )

    def outcome_name(outcome: Outcome) -> str:
        first, *others = outcome.names
        pool = f"{len(outcome.names)} {'rarer' if outcome.cases else 'unlabelled'} outcomes"
        return pool if others else report.names.outcome[first]

    positive = report.question.positive
    phrases = _PHRASES if positive else _PHRASES | {"alarms": "wrong answers"}
    keys = ["misses"] * bool(positive) + ["alarms", "reviews"]
    columns = {key: phrases[key].capitalize() for key in keys} | {"hours": "Hours of review"}
    ways, outcomes = map(way_name, counts.ways), map(outcome_name, counts.outcomes)
    return Words(list(ways), list(outcomes), columns, phrases)


def _rounded(value: float, unit: float) -> float:
    """A half goes up, even if floating point has left it just short."""
    return math.floor(value / unit + 0.5 + 1e-6) * unit


def _count(value: float) -> str:
    return "<1" if 1e-9 < value < 0.5 else f"{_rounded(value, 1):,.0f}"


def _money(value: float, plus: str = "") -> str:
    """In three digits, or in cents under $100."""
    size = _rounded(abs(value), 0.01)
    text = f"{size:.2f}"
    if size >= 100:
        text = f"{_rounded(size, 10 ** (len(str(int(size))) - 3)):,.0f}"
    return f"{('−' if value < 0 else plus) * bool(size)}${text}"


def tell(counts: Counts, words: Words, inputs: Inputs, months: list[Month]) -> Telling:
    say, sizes = words.phrases, [outcome.cases for outcome in counts.outcomes]
    if not months:
        each = zip(words.outcomes, inputs.shares, sizes, strict=True)
        lacking = listed([f"“{name}”" for name, share, n in each if share and not n], 99, "or")
        return Telling(Verdict(say["unlabelled"], say["no label"].format(outcomes=lacking)), [])
    best, *others = months
    blanks = {"best": words.ways[best.way], "cost": _money(best.cost)}

    def against(key: str, month: Month) -> str:
        cause = say[max(month.dollars, key=lambda each: month.dollars[each] - best.dollars[each])]
        return say[key].format(next=words.ways[month.way], cost=_money(month.cost), cause=cause)

    close = [against("close", month) for month in others if month.extra <= month.margin]
    dearer = [against("dearer", month) for month in others if month.extra > month.margin]
    rest = close[:1] + ([say["others"]] if close[1:] else dearer[:1]) if best.priced else []
    detail = " ".join([*[say["refused"]] * (not best.approved), *rest][:2])

    def row(month: Month) -> list[str]:
        holds = {"unapproved": not month.approved, "unpriced": not month.priced}
        holds["incomplete"] = counts.ways[month.way].cases != sizes
        low, high = (_money(month.extra + side * month.margin, "+") for side in (-1, 1))
        gap = [_money(month.extra, "+"), say["range"].format(low=low, high=high)]
        return [
            "; ".join(say[key] for key in holds if holds[key]),
            _money(month.cost),
            *(["", ""] if month is best else gap),
            *(_count(month.counts[key]) for key in words.columns),
        ]

    lead = Verdict(say["cheapest" if best.priced else "floor"].format(**blanks), detail)
    return Telling(lead, [(month.way, row(month)) for month in months])
