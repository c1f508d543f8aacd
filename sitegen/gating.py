"""Run the gate on a study. It imports what it needs when called, as `api` does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sitegen import api
from sitegen.errors import SitegenError, quote
from sitegen.study.memory import collector_paused

if TYPE_CHECKING:
    from sitegen.scoring.switch.gate import Gate
    from sitegen.study.model import Study


def gate(
    source: api.Folder | Study,
    candidate: str,
    baseline: str,
    *,
    max_drop: float = 0.02,
    min_accuracy: float | None = None,
) -> dict[str, Any]:
    """What `sitegen gate --json` prints. `max_drop` and `min_accuracy` are fractions."""
    from sitegen.report.gate import as_data

    if not all(0 <= each <= 1 for each in (max_drop, min_accuracy or 0)):
        raise SitegenError("Give max_drop and min_accuracy as fractions, such as 0.02 and 0.9.")
    study = api.load(source)
    return as_data(study, judge(study, candidate, baseline, max_drop, min_accuracy))


@collector_paused()
def judge(
    study: Study, candidate: str, baseline: str, max_drop: float, min_accuracy: float | None
) -> Gate:
    from sitegen.audit.versions import unpinned
    from sitegen.scoring.grid import Grid
    from sitegen.scoring.switch.checks import Check
    from sitegen.scoring.switch.gate import run_gate

    if study.lock is None:
        raise SitegenError("The gate needs a frozen corpus. Run `sitegen freeze` first.")
    if candidate == baseline:
        raise SitegenError("The candidate and the baseline are the same evaluator. Name two.")
    grid = Grid(study)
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
    pinned = Check(name="pinned", result="fail", needs=0, found=len(loose), note=" ".join(loose))
    runs = grid.runs[candidate], grid.runs[baseline]
    return run_gate(grid, *runs, max_drop, min_accuracy, [pinned] if loose else [])
