"""The Altair chart of runs by date: a panel for each figure."""

import json
import math
from typing import Any

import altair as alt

from sitegen.charts.palette import MUTED

_WIDTH, _HEIGHT = 290, 64
# With more runs than this, dots would touch.
_DOTTED = 30
_UNITS = {
    "mean_ms": "datum.value < 1000 ? format(datum.value, '~r') + ' ms'"
    " : format(datum.value / 1000, ',~r') + ' s'",
    "usd_per_thousand": "'$' + format(datum.value, ',~r')",
}


def timeline(
    base: alt.Chart,
    rows: list[dict[str, Any]],
    days: list[float],
    dates: dict[float, str],
    panels: dict[str, str],
    spans: dict[str, list[float]],
) -> Any:
    """`days` places each row, and `dates` names some. A field has a title, and a span to show."""
    marked = -math.inf
    for row, day in zip(rows, days, strict=True):
        # A change that follows closely on another has its line, but no room for a word.
        room = row["changed"] and day - marked > days[-1] / 5
        row |= {"day": day, "mark": row["changed"].replace(" and ", ", ") if room else ""}
        marked = day if room else marked
    names = json.dumps({f"{day:.4f}": date for day, date in dates.items()})
    changes = base.transform_filter("datum.changed != ''")

    def panel(field: str, first: bool, last: bool) -> Any:
        axis = alt.Axis(
            title=None,
            values=list(dates),
            labelExpr=f"{names}[format(datum.value, '.4f')]",
            labels=last,
            labelFlush=False,
            grid=False,
            ticks=last,
            tickColor=MUTED,
        )
        x = alt.X("day:Q", axis=axis, scale=alt.Scale(domain=[0, days[-1]], nice=False))
        least, most = spans[field]
        # At least ten points tall, so that noise does not look like a fall.
        top = min(1, max(0.1, math.ceil(most * 10) / 10))
        domain = [min(top - 0.1, math.floor(least * 10) / 10), top]
        axis = alt.Axis(title=panels[field], format="%", tickCount=2, titleY=-22 if first else -10)
        if field in _UNITS:
            domain, axis.labelExpr = [0, most * 1.1 or 1], _UNITS[field]
        y = alt.Y(field=field, type="quantitative", scale=alt.Scale(domain=domain), axis=axis)
        layers = [changes.mark_rule(color=MUTED, strokeDash=[3, 3]).encode(x=x)]
        layers.append(base.mark_line(strokeWidth=2).encode(x=x, y=y))
        if len(rows) <= _DOTTED:
            layers.append(base.mark_circle(size=28, opacity=1).encode(x=x, y=y))
        if first:
            word = changes.mark_text(y=-8, color=MUTED, fontSize=11)
            layers.append(word.encode(x=x, text=alt.Text("mark:N")))
        return alt.layer(*layers, width=_WIDTH, height=_HEIGHT)

    made = (panel(field, n == 0, n == len(panels) - 1) for n, field in enumerate(panels))
    return alt.vconcat(*made, spacing=12)
