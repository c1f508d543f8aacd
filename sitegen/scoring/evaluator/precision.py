"""What an evaluator's two error rates imply for its precision, if positives were rarer."""

from dataclasses import dataclass

from sitegen.scoring.grid import Grid
from sitegen.scoring.run import Run
from sitegen.scoring.stats import Interval

PREVALENCES = (0.05, 0.2)


@dataclass(frozen=True)
class RarePositives:
    prevalence: float
    precision: float
    range: Interval


def precision_if_rare(grid: Grid, run: Run) -> list[RarePositives]:
    """Bayes' rule. The range pairs the worst and the best ends of the two rates' intervals."""
    flagged, sides = grid.flagged(run), (grid.positive, grid.labelled & ~grid.positive)
    recall, alarms = (run.share(flagged, cases[:, None]).value or 0 for cases in sides)
    caught, raised = (run.interval(flagged, cases) for cases in sides)
    if not (caught and raised and recall + alarms):
        return []

    def precision(positives: float, recall: float, alarms: float) -> float:
        true = positives * recall
        return true / (true + (1 - positives) * alarms)

    return [
        RarePositives(
            share,
            precision(share, recall, alarms),
            (precision(share, caught[0], raised[1]), precision(share, caught[1], raised[0])),
        )
        for share in PREVALENCES
    ]
