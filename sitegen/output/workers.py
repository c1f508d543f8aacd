"""Shares a build's jobs with forked workers, which see the study without copying it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from sitegen.errors import SitegenError

T = TypeVar("T")
_MOST_PROCESSES = 8
_inherited: Callable[[], Any]


def _start_worker(work: Callable[[], Any]) -> None:
    global _inherited
    _inherited = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A killed build must not leave workers writing, or holding its lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_inherited() -> Any:
    return _inherited()


@contextmanager
def sharing(
    jobs: Sequence[Callable[[], T]], begun: Callable[[int], None], *, parallel: bool
) -> Iterator[Callable[[], list[T]]]:
    """Starts workers on the jobs, if `parallel`. Gives a function that joins in until none is left,
    and returns all the results in any order. It tells `begun` the position of each that it takes.
    """

    def work(positions: Iterator[int], begun: Callable[[int], None]) -> list[T]:
        results = []
        for position in positions:
            begun(position)
            results.append(jobs[position]())
        return results

    # Off Linux, forking is unsafe or absent.
    cores = len(os.sched_getaffinity(0)) if parallel and sys.platform == "linux" else 1
    if cores == 1:
        yield cache(lambda: work(iter(range(len(jobs))), begun))
        return
    forking, workers = multiprocessing.get_context("fork"), min(_MOST_PROCESSES, cores) - 1
    taken = forking.Value("i", 0)

    def take() -> int:
        with taken.get_lock():
            taken.value += 1
            return int(min(taken.value - 1, len(jobs)))

    untaken = iter(take, len(jobs))
    with ProcessPoolExecutor(
        workers, forking, _start_worker, (lambda: work(untaken, lambda position: None),)
    ) as pool:
        try:
            shares = [pool.submit(_run_inherited) for _ in range(workers)]
            yield cache(lambda: sum((share.result() for share in shares), work(untaken, begun)))
        except BrokenExecutor:
            raise SitegenError(
                "A worker was killed, probably for lack of memory. Free some, and build again."
            ) from None
        finally:
            taken.value = len(jobs)
