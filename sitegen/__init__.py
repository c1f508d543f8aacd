"""Turn a frozen corpus and saved answers into a static site. See docs/python.md."""

from typing import TYPE_CHECKING, Any

from sitegen.api import build, check, freeze, load, score
from sitegen.errors import Problem, SitegenError, StudyError
from sitegen.gating import gate

if TYPE_CHECKING:
    from sitegen.importers.table import from_table

__all__ = [
    "Problem",
    "SitegenError",
    "StudyError",
    "build",
    "check",
    "freeze",
    "from_table",
    "gate",
    "load",
    "score",
]


def __getattr__(name: str) -> Any:
    """The importer loads on first use, so that a build never imports it."""
    if name != "from_table":
        raise AttributeError(f"module 'sitegen' has no attribute {name!r}")
    from sitegen.importers.table import from_table

    return from_table
