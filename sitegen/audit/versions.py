"""Is each evaluator one pinned version?"""

from collections.abc import Iterator
from dataclasses import dataclass

from sitegen.study.model import Study
from sitegen.study.pinning import pinning_faults


@dataclass(frozen=True)
class Unpinned:
    evaluator: str
    message: str


def unpinned(study: Study) -> Iterator[Unpinned]:
    """Of each evaluator's latest run. Versions may differ from one run to the next."""
    for id_ in study.answers_of:
        if run := study.run_of(id_, study.latest_run(id_)):
            for message in pinning_faults(run, study.evaluators[id_].title):
                yield Unpinned(id_, message)
