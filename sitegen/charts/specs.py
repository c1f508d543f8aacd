"""Altair charts. They take plain rows, and are drawn narrow enough to read on a phone.

Encodings are given as objects, such as alt.X, because Altair is slow to convert a string or a dict.
A layer takes its size directly, because `properties` would copy all that is in it.
"""

import json
import math
from collections.abc import Callable
from itertools import combinations
from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode

from sitegen.charts.palette import FONT, INK, MUTED, PAPER, RULE
from sitegen.charts.timeline import timeline

Rows = list[dict[str, Any]]
WIDTH, HEIGHT = 330, 210
_LINE = 16
_CONFIG = {
    "aria": False,
    "background": None,
    "font": FONT,
    "padding": 4,
    "view": {"stroke": None},
    "mark": {"color": INK},
    "rule": {"color": INK},
    "text": {"color": INK, "fontSize": 12},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": RULE,
        "labelColor": MUTED,
        "labelFontSize": 11,
        # With a limit, each label is measured twice, and measuring text is the dearest step.
        "labelLimit": 0,
        "labelPadding": 6,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
    },
    "axisY": {"titleAngle": 0, "titleAlign": "left", "titleX": -34, "titleY": -14},
}
_TICK_LABELS = {
    "ms": "datum.value < 1000 ? format(datum.value, '~r') + ' ms'"
    " : format(datum.value / 1000, ',~r') + ' s'",
    "usd": "'$' + format(datum.value, ',~r')",
}


def vega_lite(kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    """A chart of this `kind`. `spec` holds its `rows` and its function's arguments."""
    # A row's label is drawn, but is no part of the chart's data.
    for row, label in zip(spec["rows"], spec.pop("labels", []), strict=False):
        row["label"] = label
    # Validating every object against the schema takes longer than drawing it.
    with debug_mode(False):
        chart = _CHARTS[kind](alt.Chart(alt.NamedData("rows")), **spec)
        made: dict[str, Any] = chart.to_dict(validate=False)
    return made | {"config": _CONFIG, "datasets": {"rows": spec["rows"]}}


def _log_axis(field: str, values: list[float], title: str, unit: str) -> tuple[alt.X, list[float]]:
    low, high = min(values) / 1.3, max(values) * 1.3
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [t for d in decades for s in steps if low <= (t := float(f"{s}e{d}")) <= high]
        if len(ticks) <= 6:
            break
    axis = alt.Axis(values=ticks, labelExpr=_TICK_LABELS[unit], labelOverlap=True, title=title)
    scale = alt.Scale(type="log", domain=[low, high], nice=False)
    return alt.X(field=field, type="quantitative", scale=scale, axis=axis), [low, high]


def _y(field: str, title: str, domain: list[float], form: str = "%") -> alt.Y:
    axis = alt.Axis(format=form, tickCount=4, title=title)
    return alt.Y(field=field, type="quantitative", scale=alt.Scale(domain=domain), axis=axis)


def _tenths(values: list[float]) -> list[float]:
    low, high = math.floor(min(values) * 10) / 10, math.ceil(max(values) * 10) / 10
    return [low, high] if low < high else [max(0, low - 0.1), min(1, high + 0.1)]


def _trade_off(base: alt.Chart, rows: Rows, field: str, title: str, unit: str) -> Any:
    """Dots are labelled directly if the names have room, and otherwise numbered, with a key."""
    x, (left, right) = _log_axis(field, [row[field] for row in rows], title, unit)
    bottom, top = _tenths([row[end] for row in rows for end in ("accuracy_low", "accuracy_high")])
    y, low = (
        _y(f, "Accuracy, with its 95% interval", [bottom, top])
        for f in ("accuracy", "accuracy_low")
    )
    places = []
    for rank, row in enumerate(rows):
        across = WIDTH * math.log(row[field] / left) / math.log(right / left)
        places.append((across, HEIGHT * (top - row["accuracy"]) / (top - bottom)))
        row |= {"flip": across > WIDTH / 2, "rank": rank + 1, "key": f"{rank + 1}. {row['label']}"}
        row |= {"key_x": rank % 2 * WIDTH / 2, "key_y": HEIGHT + 58 + rank // 2 * _LINE}
    crowded = any(
        abs(a[0] - b[0]) < 150 and abs(a[1] - b[1]) < _LINE for a, b in combinations(places, 2)
    )
    layers = [
        base.mark_rule(strokeWidth=1.5, color=MUTED).encode(
            x=x, y=low, y2=alt.Y2("accuracy_high:Q")
        ),
        base.mark_circle(size=270 if crowded else 90, opacity=1).encode(x=x, y=y),
    ]
    if crowded:
        number = base.mark_text(color=PAPER, fontSize=10, fontWeight="bold")
        key = base.mark_text(align="left", x=alt.expr("datum.key_x"), y=alt.expr("datum.key_y"))
        layers += [
            number.encode(x=x, y=y, text=alt.Text("rank:Q")),
            key.encode(text=alt.Text("key:N")),
        ]
    else:
        side = alt.expr("datum.flip ? 'right' : 'left'")
        label = base.mark_text(align=side, dx=alt.expr("datum.flip ? -9 : 9"), fontWeight="bold")
        layers.append(label.encode(x=x, y=y, text=alt.Text("label:N")))
    return alt.layer(*layers, width=WIDTH, height=HEIGHT)


def _waits(base: alt.Chart, rows: Rows, title: str) -> Any:
    x, _ = _log_axis(
        "p5_ms", [row[end] for row in rows for end in ("p5_ms", "p95_ms")], title, "ms"
    )
    # By position, which keeps the rows' order.
    base = base.transform_window(row="row_number()").encode(y=alt.Y("row:O", axis=None))
    return alt.layer(
        base.mark_rule(strokeWidth=1.5).encode(x=x, x2=alt.X2("p95_ms:Q")),
        base.mark_bar(size=10, color=MUTED).encode(x=alt.X("p25_ms:Q"), x2=alt.X2("p75_ms:Q")),
        base.mark_tick(size=20, thickness=2, opacity=1).encode(x=alt.X("p50_ms:Q")),
        base.mark_text(align="right", x=-8).encode(text=alt.Text("label:N")),
        width=WIDTH - 40,
        height=alt.Step(32),
    )


def _variants(base: alt.Chart, rows: Rows) -> Any:
    low = min(0, *(row["share_low"] for row in rows))
    high = math.ceil(10 * max(0.1, *(row["share_high"] for row in rows))) / 10
    scale = alt.Scale(domain=[low, high], nice=False)
    axis = alt.Axis(title="Share of answers", format="%", tickCount=5)
    zero = base.transform_sample(1).mark_rule(color=MUTED).encode(x=alt.XDatum(0))
    base = base.transform_window(row="row_number()").encode(y=alt.Y("row:O", axis=None))
    line = alt.X("share_low:Q", scale=scale, axis=axis), alt.X2("share_high:Q")
    return alt.layer(
        base.mark_rule(strokeWidth=1.5).encode(*line),
        base.mark_circle(size=90, opacity=1).encode(x=alt.X("share_beyond_repeats:Q")),
        base.mark_text(align="right", x=-8).encode(text=alt.Text("label:N")),
        zero,
        width=WIDTH - 80,
        height=alt.Step(28),
    )


def _histogram(base: alt.Chart, rows: Rows, title: str) -> Any:
    x, _ = _log_axis("from_ms", [rows[0]["from_ms"], rows[-1]["to_ms"]], title, "ms")
    y = alt.Y("answers:Q", axis=alt.Axis(title="Answers", tickCount=3, tickMinStep=1, format=",d"))
    bars = base.mark_rect(color=MUTED, x2Offset=-1).encode(
        x=x, x2=alt.X2("to_ms:Q"), y=y, y2=alt.Y2Datum(0)
    )
    return bars.properties(width=WIDTH, height=140)


def _reliability(base: alt.Chart, rows: Rows) -> Any:
    axis = alt.Axis(title="Mean probability given to the chosen answer", format="%", tickCount=5)
    x = alt.X("probability:Q", scale=alt.Scale(domain=[0, 1]), axis=axis)
    y = _y("share_right", "Share of those answers that were right", [0, 1])
    corners = alt.XDatum(0), alt.YDatum(0), alt.X2Datum(1), alt.Y2Datum(1)
    size = alt.Size("answers:Q", legend=None, scale=alt.Scale(range=[20, 260]))
    hollow = alt.expr(f"datum.kind == 'abstention' ? '{PAPER}' : '{INK}'")
    below = "datum.share_right > (datum.kind == 'abstention' ? 0.1 : 0.93)"
    label = base.mark_text(dy=alt.expr(f"{below} ? 15 : -15"), fontSize=11)
    return alt.layer(
        base.mark_point(opacity=1, fill=hollow, stroke=INK).encode(x=x, y=y, size=size),
        label.encode(x=x, y=y, text=alt.Text("answers:Q", format=",")),
        base.transform_sample(1).mark_rule(color=MUTED, strokeDash=[4, 4]).encode(*corners),
        width=WIDTH,
        height=260,
    )


def _sweep(
    base: alt.Chart,
    rows: Rows,
    title: str,
    chosen: float | None,
    target: float | None,
    min_speedup: float,
) -> Any:
    """A dot marks the `chosen` threshold. The axis names each as the page's tables do."""
    ticks = rows[:: 10 if len(rows) <= 51 else 20]
    names = json.dumps({f"{row['threshold']:.6f}": row["band"] for row in ticks})
    at = "false" if chosen is None else f"abs(datum.threshold - {chosen}) < 1e-6"
    marked = base.transform_filter(at)

    def panel(y: alt.Y, goal: float | None = None, label: str = "", last: bool = False) -> Any:
        axis = alt.Axis(
            title=title if last else None,
            values=[row["threshold"] for row in ticks],
            labelExpr=f"{names}[format(datum.value, '.6f')]",
            labels=last,
            labelFlush=False,
            labelFontSize=10,
        )
        x = alt.X("threshold:Q", axis=axis, scale=alt.Scale(zero=False, nice=False))
        layers = [base.mark_line(strokeWidth=2).encode(x=x, y=y)]
        layers.append(marked.mark_circle(size=70, opacity=1).encode(x=x, y=y))
        if goal is not None:
            at = base.transform_sample(1).encode(y=alt.YDatum(goal))
            text = at.mark_text(align="left", dy=-7, color=MUTED, fontSize=11, text=label, x=3)
            layers += [at.mark_rule(color=MUTED, strokeDash=[4, 4]), text]
        return alt.layer(*layers, width=WIDTH, height=105)

    if target is not None and rows[0]["accuracy"] is not None:
        domain = _tenths([target, *(row["accuracy"] for row in rows)])
        panels = [panel(_y("accuracy", "Accuracy of the two together", domain), target, "target")]
    else:
        panels = [panel(_y("agreement_when_kept", "Kept answers on which the two agree", [0, 1]))]
    if speedups := [row["speedup_times"] for row in rows if (row["speedup_times"] or 0) > 0.001]:
        low, high = min(1, min_speedup, *speedups), max(2, min_speedup, *speedups)
        scale = alt.Scale(type="log", nice=False, clamp=True, domain=[low, high])
        values = [t for t in (0.1, 0.5, 1, 2, 5, 10, 20, 100, 1000) if low <= t <= high]
        axis = alt.Axis(title="Speed-up (log scale)", values=values, labelExpr="datum.value + '×'")
        panels.append(
            panel(alt.Y("speedup_times:Q", scale=scale, axis=axis), min_speedup, "needed")
        )
    abstains = any(row["share_abstained"] for row in rows)
    words = "Share that the candidate decides" + ", or abstains on (dotted)" * abstains
    share = panel(_y("share_decided", words, [0, 1]), last=True)
    if abstains:
        dotted = base.mark_line(strokeWidth=2, strokeDash=[2, 3], color=MUTED)
        share.layer.append(dotted.encode(x=alt.X("threshold:Q"), y=alt.Y("share_abstained:Q")))
    return alt.vconcat(*panels, share, spacing=22)


_CHARTS: dict[str, Callable[..., Any]] = {
    "trade-off": _trade_off,
    "waits": _waits,
    "histogram": _histogram,
    "reliability": _reliability,
    "sweep": _sweep,
    "timeline": timeline,
    "variants": _variants,
}
