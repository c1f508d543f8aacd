"""Other processes to share a build with."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from sitegen.errors import SitegenError

T = TypeVar("T")
# Forked workers share the study without copying it. Elsewhere, forking is unsafe or absent.
_CAN_FORK = sys.platform == "linux"
_MOST_WORKERS = 8
_inherited: Sequence[Callable[[], Any]] = ()


def _start_worker(jobs: Sequence[Callable[[], Any]] = ()) -> None:
    global _inherited
    _inherited = jobs
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A killed build must not leave workers writing, or holding its lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_inherited(index: int) -> Any:
    return _inherited[index]()


def _forked(count: int, jobs: Sequence[Callable[[], Any]] = ()) -> Executor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, (jobs,))


def draw(kind: str, spec: dict[str, Any]) -> str:
    """Runs in the chart worker, the only process that pays for importing Altair."""
    from sitegen.render import charts

    return charts.draw(kind, spec)


def rasterise(svg: str) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(svg)


@cache
def chart_worker() -> Executor:
    """Starting the chart engine takes as long as the rest of a small build, so it starts first."""
    # The engine's threads would not survive a fork.
    worker = _forked(1) if _CAN_FORK and "vl_convert" not in sys.modules else ThreadPoolExecutor(1)
    worker.submit(draw, "nothing", {})
    return worker


@contextmanager
def charting() -> Iterator[None]:
    try:
        chart_worker()
        yield
    except BrokenExecutor:
        chart_worker.cache_clear()
        raise SitegenError(
            "A worker process was killed, probably for lack of memory. Free some, and build again."
        ) from None


@contextmanager
def results_of(jobs: Sequence[Callable[[], T]], *, parallel: bool) -> Iterator[Iterable[T]]:
    """In parallel the jobs start at once. Otherwise each runs when its result is wanted."""
    if not (parallel and _CAN_FORK):
        yield (job() for job in jobs)
        return
    pool = _forked(min(_MOST_WORKERS, len(os.sched_getaffinity(0))), jobs)
    try:
        yield pool.map(_run_inherited, range(len(jobs)))
    finally:
        pool.shutdown(cancel_futures=True)
