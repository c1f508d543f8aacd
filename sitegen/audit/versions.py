"""Is each evaluator one pinned version?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from sitegen.study.model import Study
from sitegen.study.runs import SavedRun

_ALIAS = re.compile(
    r"(^|[-_:@/. ])(latest|stable|default|auto|current|nightly)$"
    # Beside a number these name one release; alone they name whichever is newest.
    r"|^\D*[-_:@/. ](preview|beta|next)$",
    re.I,
)


@dataclass(frozen=True)
class Unpinned:
    evaluator: str
    message: str


def unpinned(study: Study) -> Iterator[Unpinned]:
    """Of each evaluator's latest run. Versions may differ from one run to the next."""
    for id_ in study.answers_of:
        if run := study.run_of(id_, study.latest_run(id_)):
            yield from unpinned_in(run, study.evaluators[id_].title)


def unpinned_in(run: SavedRun, name: str) -> Iterator[Unpinned]:
    """`name` is what to call its evaluator."""
    id_, declared = run.evaluator, run.model
    answers = chain(run.answers, *run.variants.values())
    served = sorted({answer.model for answer in answers if answer.model})
    alias = next((m for m in (declared, *served) if m and _ALIAS.search(m)), None)
    if alias:
        yield Unpinned(id_, f"{name} uses the alias {alias}, which can change without notice.")
    if len(served) > 1:
        listed = ", ".join(served[:4]) + (", …" if len(served) > 4 else "")
        yield Unpinned(id_, f"{name}'s answers come from {len(served)} versions: {listed}.")
    elif served and declared not in (None, alias, served[0]):
        yield Unpinned(id_, f"{name} is declared as {declared}, but {served[0]} answered.")
