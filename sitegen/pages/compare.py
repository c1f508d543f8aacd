"""compare.html: the gap between each pair of evaluators, and what accuracy costs."""

from dataclasses import dataclass
from typing import Self

from sitegen.charts.picture import Chart
from sitegen.pages.context import Context
from sitegen.pages.page import Page
from sitegen.report import verdicts
from sitegen.report.axis import Axis
from sitegen.report.verdicts import Verdict
from sitegen.scoring.differences import Edge, agreement, edge
from sitegen.scoring.pairs import Pair
from sitegen.scoring.stats import ALPHA, Share
from sitegen.study.slugs import slug

_PAIRS_IN_DESCRIPTION = 3


@dataclass(frozen=True)
class PairRow:
    pair: Pair
    finding: Verdict
    authors_rule: str
    agreement: Share
    # Of a over b, and of b over a.
    edges: tuple[Edge, Edge]

    @property
    def anchor(self) -> str:
        """In alphabetical order, so that a link survives a change of lead."""
        return "-vs-".join(sorted([slug(self.pair.a), slug(self.pair.b)]))


@dataclass(frozen=True, kw_only=True)
class ComparePage(Page):
    template = "compare.html"

    verdict: Verdict
    rows: list[PairRow]
    axis: Axis
    # The largest p-value at which a gap counts.
    alpha: float
    # Each with whether its caveats are new to the page.
    charts: list[tuple[Chart, bool]]

    @classmethod
    def of(cls, context: Context, number: int) -> Self:
        report, charts = context.report, context.charts
        standing, verdict = report.figures.standing, verdicts.of_pairs(report)
        shown = [chart for chart in charts.values() if chart.kind in ("trade-off", "waits")]
        pairs, grid = standing.ranked_pairs, report.figures.grid
        rows = [
            PairRow(
                pair,
                verdicts.of_pair(report, pair),
                verdicts.by_authors_rule(report, pair),
                agreement(grid, pair.a, pair.b),
                (edge(grid, pair.a, pair.b), edge(grid, pair.b, pair.a)),
            )
            for pair in pairs
        ]
        # With one pair, the verdict is already that pair's finding.
        described = rows[:_PAIRS_IN_DESCRIPTION] if len(rows) > 1 else []
        return cls(
            title=verdict.headline.rstrip("."),
            description=" ".join([str(verdict), *(row.finding.headline for row in described)]),
            verdict=verdict,
            rows=rows,
            axis=Axis.around_zero(pair.interval for pair in pairs),
            alpha=ALPHA,
            charts=[
                (chart, all(chart.words.caveats not in other.words.caveats for other in shown[:n]))
                for n, chart in enumerate(shown)
            ],
        )
