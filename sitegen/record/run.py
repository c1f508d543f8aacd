"""A recording: the steps in order, and the workers that ask."""

import asyncio
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sitegen.record import results
from sitegen.record.adapters import adapter_for
from sitegen.record.adapters.base import Adapter, Ask, Batch
from sitegen.record.asking import Asker, Unproven
from sitegen.record.cuts import Cuts
from sitegen.record.failures import Failure, Stop
from sitegen.record.occasion import save_notes, with_run
from sitegen.record.plan import (
    Job,
    Wanted,
    cases_to_send,
    choose,
    missing_jobs,
    recordable_study,
    saved_rows,
)
from sitegen.record.replies import RowMaker
from sitegen.record.scale import Scale
from sitegen.redaction import Privacy
from sitegen.study.model import Answer, Study
from sitegen.study.runs import RunNote
from sitegen.study.settings import Evaluator

# When this many cases fail one after another, the rest would too.
FAILING_CASES = 5


@dataclass
class Recording:
    folder: Path
    study: Study
    note: RunNote
    # How many cases the variant cannot be made from.
    unfit: int
    adapter: Adapter
    jobs: list[Job]
    make_row: RowMaker
    privacy: Privacy
    asker: Asker
    scale: Scale
    saved: list[Answer] = field(default_factory=list)
    # Why each of the calls that were left missing failed, by case id and pass.
    failed: dict[tuple[str, int], str] = field(default_factory=dict)
    _queue: deque[Job] = field(default_factory=deque)
    # Rows not yet saved: their batch is still open, or their scores' scale is unsettled.
    _waiting: dict[Batch | None, list[tuple[Job, Answer]]] = field(default_factory=dict)
    _unscaled: list[tuple[Job, Answer]] = field(default_factory=list)
    # Failures to look at again once the evaluator has answered some case.
    _unproven: list[Job] = field(default_factory=list)
    _failing: set[str] = field(default_factory=set)

    def save_note(self) -> None:
        own = [note for note in self.study.run_notes if note.evaluator == self.note.evaluator]
        save_notes(self.folder, [*own, self.note])

    def run(self, progress: Callable[[int, int], None], *, keep_going: bool = False) -> None:
        """Whatever ends it, `saved` holds the rows that reached a file."""
        self._queue.extend(self.jobs)
        try:
            self.adapter.require_ready()
            progress(0, len(self.jobs))
            # A batch that is found unsound as its program ends comes back to the queue.
            while self._queue:
                asyncio.run(self._ask_all(progress, keep_going))
                self._release()
            self.scale.give_up()
            self.scale.require_settled()
        except Stop as stop:
            raise Stop(self.privacy.without_keys(str(stop))[:4000]) from None
        finally:
            self.scale.give_up()
            self._release()

    async def _ask_all(self, progress: Callable[[int, int], None], keep_going: bool) -> None:
        async def work(ask: Ask) -> None:
            while self._queue:
                await self._put(ask, self._queue.popleft())
                self._release()
                progress(len(self.jobs) - len(self._queue), len(self.jobs))
                if len(self._failing) >= FAILING_CASES and not keep_going:
                    raise Stop(
                        f"{len(self._failing)} cases failed one after another. "
                        "Mend the cause, or go on past them with --keep-going."
                    )

        try:
            # Outside the workers, so that one's failure cannot cancel another's last check.
            async with AsyncExitStack() as stack, asyncio.TaskGroup() as workers:
                for _ in range(min(self.adapter.concurrency, len(self._queue))):
                    ask = await stack.enter_async_context(self.adapter.connect())
                    workers.create_task(work(ask))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _put(self, ask: Ask, job: Job) -> None:
        call = (job.case.id, job.pass_)
        try:
            reply, wall_ms = await self.asker(ask, job.case)
        except Failure as failure:
            self.failed[call] = self.privacy.without_keys(str(failure))
            self._failing.add(job.case.id)
            self._unproven += [job] if isinstance(failure, Unproven) else []
            return
        self.failed.pop(call, None)
        self._failing.clear()
        self.scale.see(reply.fields)
        row = self.make_row(job, reply.fields, wall_ms)
        self._waiting.setdefault(reply.batch, []).append((job, row))
        if row.error is None:
            self.asker.answered[job.case.id] = job.case
            self._queue.extendleft(reversed(self._unproven))
            self._unproven.clear()

    def _release(self) -> None:
        """Saves the rows that are now certain, and queues again those that never can be."""
        for batch in list(self._waiting):
            if batch is None or batch.sound:
                self._unscaled += self._waiting.pop(batch)
            elif batch.sound is False:
                self._queue.extendleft(job for job, _ in reversed(self._waiting.pop(batch)))
        rows, self._unscaled = self._unscaled, []
        for job, row in rows:
            if row.implied and row.score is not None and not self.scale.settled:
                self._unscaled.append((job, row))
            else:
                if not self.saved:
                    self.save_note()
                results.append(self.folder / job.file, row)
                self.saved.append(row)


@contextmanager
def prepare(
    folder: Path,
    id_: str | None,
    wanted: Wanted,
    *,
    dry_run: bool,
    on_mend: Callable[[str, bytes], None],
) -> Iterator[Recording]:
    """Holds the locks while the recording is in use. A dry run takes none and changes nothing."""
    evaluator = choose(folder, id_, spending=not dry_run)
    with ExitStack() as stack:
        source = folder
        if not dry_run:
            stack.enter_context(results.exclusive(folder, evaluator.id))
        elif results.torn_files(folder):
            source = _copy(folder, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        for path in results.torn_files(source):
            on_mend(f"results/{path.name}", results.mend(path))
        study, note = with_run(recordable_study(source), evaluator, wanted.run)
        adapter = adapter_for(evaluator, note.wording.question(study.question), folder)
        cases, unfit = cases_to_send(study, note, wanted)
        jobs = missing_jobs(study, folder, note, cases, wanted)
        for name in () if dry_run else {job.file for job in jobs}:
            stack.enter_context(results.exclusive(folder / name))
        rows = saved_rows(study, note, wanted.variant)
        if note.run:
            planned = len(rows) + sum(job.replaces is None for job in jobs)
            note = replace(note, planned=note.planned | {wanted.variant or "": planned})
        privacy = Privacy(folder, evaluator.api_key_env, *_header_values(evaluator))
        saved = [row for row in rows if not study.is_stale(row)]
        answered = {row.case for row in saved if row.answer}
        cuts = Cuts(adapter.question.as_sent) if adapter.over_http else None
        recording = Recording(
            folder,
            study,
            note,
            unfit,
            adapter,
            jobs,
            RowMaker(study, note, wanted.variant, privacy),
            privacy,
            Asker([case for case in cases if case.id in answered], cuts),
            Scale(study.question, saved, known=adapter.knows_scale),
        )
        if note.run and not dry_run:
            # Before any call, so that a run which fails from its start is known to be unfinished.
            recording.save_note()
        yield recording


def _header_values(evaluator: Evaluator) -> list[str]:
    """Whole, and without a scheme such as `Bearer`."""
    hidden = (os.environ.get(variable, "") for variable in evaluator.headers_env.values())
    values = [value.strip() for value in (*evaluator.headers.values(), *hidden)]
    return [*values, *(value.rpartition(" ")[2] for value in values)]


def _copy(folder: Path, to: Path) -> Path:
    """Only what the loader needs: a study's folder may also hold models."""
    shutil.copytree(folder / "results", to / "results", copy_function=shutil.copyfile)
    for path in folder.iterdir():
        if path.is_file() and path.stem.lower() in ("study", "study.runs", "cases"):
            shutil.copyfile(path, to / path.name)
    return to
