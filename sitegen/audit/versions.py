"""Is each evaluator one pinned version?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sitegen.study.model import Study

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
    for id_, answers in study.answers_of.items():
        name, declared = study.evaluators[id_].title, study.evaluators[id_].model
        served = sorted({answer.model for answer in answers if answer.model})
        alias = next((m for m in (declared, *served) if m and _ALIAS.search(m)), None)
        if alias:
            yield Unpinned(id_, f"{name} uses the alias {alias}, which can change without notice.")
        if len(served) > 1:
            listed = ", ".join(served[:4]) + (", …" if len(served) > 4 else "")
            yield Unpinned(id_, f"{name}'s answers come from {len(served)} versions: {listed}.")
        elif served and declared not in (None, alias, served[0]):
            yield Unpinned(id_, f"{name} is declared as {declared}, but {served[0]} answered.")
