"""Run the gate on a study. It imports what it needs when called, as `api` does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sitegen.errors import SitegenError, quote
from sitegen.study.memory import collector_paused

if TYPE_CHECKING:
    from sitegen.scoring.switch.gate import Gate
    from sitegen.study.model import Study


@collector_paused()
def gate(
    study: Study, candidate: str, baseline: str, max_drop: float, min_accuracy: float | None
) -> Gate:
    """`max_drop` and `min_accuracy` are fractions."""
    from sitegen.audit.versions import unpinned
    from sitegen.scoring.grid import Grid
    from sitegen.scoring.switch.gate import run_gate

    if study.lock is None:
        raise SitegenError("The gate needs a frozen corpus. Run `sitegen freeze` first.")
    grid = Grid(study, every_label=True)
    for id_ in (candidate, baseline):
        if id_ not in grid.runs:
            recorded = ", ".join(map(quote, grid.runs)) or "none"
            raise SitegenError(f"{quote(id_)} has no answers. Recorded evaluators: {recorded}.")
    if not grid.labelled.any():
        raise SitegenError("The gate needs labelled cases. Add some with `sitegen label`.")
    if not (grid.labelled & grid.runs[candidate].covers & grid.runs[baseline].covers).any():
        both = f"{quote(candidate)} and {quote(baseline)}"
        raise SitegenError(f"{both} have no labelled case in common. Ask both the same cases.")
    loose = [each.message for each in unpinned(study) if each.evaluator in (candidate, baseline)]
    return run_gate(grid, grid.runs[candidate], grid.runs[baseline], max_drop, min_accuracy, loose)
