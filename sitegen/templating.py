"""Jinja, set up the same way for pages and for pictures."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from sitegen.bundled import TEMPLATES


class CompiledTemplates(FileSystemBytecodeCache):
    """Keeps compiled templates between runs, as Python keeps its modules. They hold no study."""

    def get_source_checksum(self, source: str) -> str:
        # Our filters shape the compiled code, and Jinja looks only at the template.
        return super().get_source_checksum(_code_stamp() + source)


@cache
def _code_stamp() -> str:
    """Changes whenever this package's code or Jinja does."""
    files = [Path(jinja2.__file__), *sorted(Path(__file__).parent.rglob("*.py"))]
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


def new_environment(*filters: Callable[..., Any]) -> Environment:
    """An environment over templates/ that escapes all text. Each filter keeps its own name."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=CompiledTemplates(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    environment.filters.update({each.__name__: each for each in filters})
    return environment
