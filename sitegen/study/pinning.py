"""Is a run the work of one pinned version?"""

import re
from collections.abc import Iterator
from itertools import chain

from sitegen.study.runs import SavedRun

_ALIAS = re.compile(
    r"(^|[-_:@/. ])(latest|stable|default|auto|current|nightly)$"
    # Beside a number these name one release; alone they name whichever is newest.
    r"|^\D*[-_:@/. ](preview|beta|next)$",
    re.I,
)


def served_in(run: SavedRun) -> list[str]:
    return sorted({each.model for each in chain(run.answers, *run.variants.values()) if each.model})


def version_of(run: SavedRun) -> str | None:
    """The one that was asked for, or else those that answered."""
    return run.model or ", ".join(served_in(run)[:4]) or None


def pinning_faults(run: SavedRun, name: str) -> Iterator[str]:
    """`name` is what to call it."""
    declared, served = run.model, served_in(run)
    alias = next((m for m in (declared, *served) if m and _ALIAS.search(m)), None)
    if alias:
        yield f"{name} uses the alias {alias}, which can change without notice."
    if len(served) > 1:
        listed = ", ".join(served[:4]) + (", …" if len(served) > 4 else "")
        yield f"{name}'s answers come from {len(served)} versions: {listed}."
    elif served and declared not in (None, alias, served[0]):
        yield f"{name} is declared as {declared}, but {served[0]} answered."
