"""What people's labels did to the figures."""

from dataclasses import dataclass, field

import numpy as np

from sitegen.scoring.grid import Grid
from sitegen.scoring.pairs import Standing, standing
from sitegen.scoring.stats import Mask, Share
from sitegen.scoring.switch.score import SwitchScore, score_switch


@dataclass(frozen=True)
class Original:
    """The main figures under the corpus's own labels, and whether today's agree with them."""

    labelled: int
    accuracy: dict[str, Share]
    ranking: list[str]
    leaders: list[str]
    same_ranking: bool
    same_leaders: bool
    verdict: str | None
    same_verdict: bool
    # The values of `[switch] by` whose verdict is another today.
    changed_kinds: list[str]
    switch: SwitchScore | None = field(repr=False)
    right: dict[str, Mask] = field(repr=False)


@dataclass(frozen=True)
class Relabelling:
    changed: Mask
    added: Mask
    disputed: Mask
    # None unless the corpus has labels, and people have changed or disputed some case's.
    original: Original | None


def relabelling(grid: Grid, overall: Standing, switch: SwitchScore | None) -> Relabelling:
    study = grid.study
    return Relabelling(
        changed=_cases(grid, study.changed),
        added=_cases(grid, study.newly_labelled),
        disputed=_cases(grid, study.disputed),
        original=_original(grid.with_original_labels(), overall, switch)
        if study.labels_contested
        else None,
    )


def _cases(grid: Grid, ids: list[str]) -> Mask:
    wanted = set(ids)
    return np.array([case.id in wanted for case in grid.study.cases], dtype=bool)


def _advice(switch: SwitchScore) -> tuple[str, bool]:
    """A go-ahead that needs a fallback is other advice than one that needs none."""
    return switch.verdict, switch.verdict == "shown" and bool(switch.queue_rule.handed_on.count)


def _original(grid: Grid, today: Standing, switch: SwitchScore | None) -> Original:
    then, old = standing(grid, np.ones_like(grid.labelled)), score_switch(grid)
    kinds = old.by_kind if old else {}
    return Original(
        labelled=int(grid.labelled.sum()),
        accuracy={id_: run.share(run.right, run.scored) for id_, run in grid.runs.items()},
        ranking=list(then.accuracy),
        leaders=then.leaders,
        same_ranking=list(then.accuracy) == list(today.accuracy),
        same_leaders=set(then.leaders) == set(today.leaders),
        verdict=old.verdict if old else None,
        same_verdict=not (old and switch) or _advice(old) == _advice(switch),
        changed_kinds=[
            value
            for value, kind in kinds.items()
            if switch and _advice(kind) != _advice(switch.by_kind[value])
        ],
        switch=old,
        right={id_: run.right for id_, run in grid.runs.items()},
    )
