"""The charts of runs by date, and the badge."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from sitegen.charts import palette
from sitegen.charts.frame import Words, environment
from sitegen.charts.lettering import width_of
from sitegen.charts.picture import Rows
from sitegen.report import formats, history
from sitegen.report.model import Report
from sitegen.report.policy import kind_title
from sitegen.scoring.evaluator.history import Course, Step
from sitegen.study.slugs import slug

_TICKS, _BADGE_FONT, _BADGE_PADDING = 4, 11, 14
_COLOURS = {"pass": palette.RIGHT, "baseline": palette.RIGHT, "fail": palette.WRONG}


def _whole(course: Course) -> list[Step]:
    return [step for step in course.steps if step.saved.finished and step.points]


def chart_keys(course: Course) -> dict[str | None, str]:
    """By kind. One run makes no chart."""
    steps = _whole(course)
    kinds = steps[0].points if len(steps) > 1 else {}
    stem = f"{slug(course.id)}.history"
    return {kind: stem if kind is None else f"{stem}.{slug(kind)}" for kind in kinds}


def timelines(report: Report) -> Iterator[tuple[str, Words, str, Rows, dict[str, Any]]]:
    """Each chart's key, words, kind, rows and options."""
    for course in history.followed(report):
        steps, caught = _whole(course), report.names.outcome.get(report.question.positive or "")
        titles = {
            "accuracy": "Accuracy",
            "recall": formats.printable(f"“{formats.clip(caught or '')}” cases caught"),
            "share_of_positives_abstained": "Abstained on those",
            "share_handed_on": "Left to the fallback",
            "mean_ms": f"Mean {formats.CLOCKS.get(course.clock or '')}",
            "usd_per_thousand": "Cost of 1,000 cases",
        }
        keys = chart_keys(course)
        tables = {kind: [_row(course, step, kind) for step in steps] for kind in keys}
        # The charts stand side by side, so they share their scales.
        values = {f: [r[f] for r in chain(*tables.values()) if r[f] is not None] for f in titles}
        spans = {f: [min(v, default=0), max(v, default=1)] for f, v in values.items()}
        for kind, key in keys.items():
            rows = tables[kind]
            panels = {
                f: title for f, title in titles.items() if any(r[f] is not None for r in rows)
            }
            days = _days(steps)
            # Far enough apart for their dates to be read.
            ticks = [0]
            for n, day in enumerate(days):
                ticks += [n] * (day - days[ticks[-1]] >= days[-1] / _TICKS)
            dates = {
                days[n]: str(steps[n].saved.date or history.title(steps[n].saved)) for n in ticks
            }
            panels = panels or {"accuracy": "Accuracy"}
            options = {"days": days, "dates": dates, "panels": panels, "spans": spans}
            yield key, _words(report, course, kind), "timeline", rows, options


def _row(course: Course, step: Step, kind: str | None) -> dict[str, Any]:
    point = step.points[kind]
    changes = ["version"] * step.new_model + ["wording"] * step.new_wording
    return {
        "run": history.title(step.saved),
        "model": step.model,
        "changed": " and ".join(changes),
        "result": history.state(course, step),
        "accuracy": point.accuracy.value,
        "recall": point.recall.value,
        "share_of_positives_abstained": point.abstained.value,
        "share_handed_on": point.handed_on.value,
        "mean_ms": point.mean_ms,
        "usd_per_thousand": point.usd_per_thousand,
    }


def _days(steps: list[Step]) -> list[float]:
    """From the first run. Runs of one day share it, and an undated one stands a little before."""
    dated = [step.saved.date.toordinal() for step in steps if step.saved.date]
    days = [dated[0] - max(1, (dated[-1] - dated[0]) // len(dated))] * (len(steps) - len(dated))
    days += dated
    runs = Counter(days)
    return [round(d - days[0] + (n - days.index(d)) / runs[d], 4) for n, d in enumerate(days)]


def _words(report: Report, course: Course, kind: str | None) -> Words:
    steps, last = _whole(course), course.steps[-1]
    what = kind_title(report.figures.history.by, kind)
    rest = len(course.steps) - len(steps)
    changed = any(step.new_model or step.new_wording for step in steps)
    return Words(
        title=f"{what}: {history.name(report, course)} by date",
        key="A dashed line marks a new version or wording." if changed else "",
        caveats=f"Left out: {formats.plural(rest, 'unfinished run')}." if rest else "",
        basis=f"{formats.plural(len(steps), 'run')}, against today’s labels. "
        "Accuracy and cases caught are of its own answers, with no fallback.",
        href=history.PATH,
        verdict=history.finding(report, course, last).title,
    )


def badge(report: Report) -> str:
    """The state, accuracy and date of the run that history.html leads with."""
    course = history.followed(report)[0]
    step = course.steps[-1]
    figure = step.saved.finished and step.accuracy.of and f"{formats.percent(step.accuracy)} right"
    parts = history.state(course), figure, step.saved.date
    who, state = history.name(report, course), " · ".join(str(each) for each in parts if each)
    split, rest = (round(width_of(text, _BADGE_FONT)) + _BADGE_PADDING for text in (who, state))
    fill = _COLOURS.get(course.state, palette.MUTED)
    ink = palette.INK if fill == palette.WRONG else palette.PAPER
    template = environment().get_template("charts/badge.svg")
    return template.render(who=who, state=state, split=split, rest=rest, fill=fill, ink=ink)
