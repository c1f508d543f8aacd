"""Finds and opens Inspect AI logs, without Inspect."""

import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.importers.common import grouped, listed
from sitegen.importers.inspect_sample import Sample
from sitegen.importers.request import Request
from sitegen.importers.saved import Saved, read_json
from sitegen.importers.source import files_in
from sitegen.tables.cells import text_of
from sitegen.tables.limits import MAX_FILE_BYTES, too_large
from sitegen.tables.read import decode_json, parse_json

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_SUFFIXES = (".eval", ".json", ".json.gz")
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_MAX_MEMBER_BYTES = MAX_FILE_BYTES // 8


class Log:
    def __init__(self, header: Saved, samples: Iterable[Any], judged: Sequence[str]) -> None:
        header.require("eval.task", "eval.model")
        self.name, self.status, self.spec = header.name, header.get("status"), header.part("eval")
        self.task, self.model, self.created = map(self.spec.text, ("task", "model", "created"))
        self.scorers = text_of(self.spec.get("scorers"))
        self.samples = [
            Sample(Saved(sample, "an Inspect sample", self.name, number), self.model, judged)
            for number, sample in enumerate(samples, 1)
        ]


def read_logs(request: Request, notes: list[str]) -> list[Log]:
    """Those of one task, oldest first. A retry keeps its task_id, and replaces the log before."""
    files = list(files_in(request.sources, lambda path: path.name.lower().endswith(_SUFFIXES)))
    found = [log for file in files if (log := _read_log(*file, request.graders)) and log.samples]
    if not found:
        remedy = "name a .eval or .json log, or a folder of them, made without --no-log-samples"
        raise StudyError(Problem(files[0][1], None, "this is no Inspect log with samples", remedy))
    found.sort(key=lambda log: (log.created, len(log.samples), log.name))
    names = {name for _, name in files} - {log.name for log in found}
    found = _without_shards(found, {name: path for path, name in files})
    tasks = sorted({log.task for log in found})
    if request.task not in tasks and (request.task or len(tasks) > 1):
        raise SitegenError(f"A study holds one task. Name one of {listed(tasks)} with --task NAME.")
    newest = {}
    for log in (log for log in found if request.task in (None, log.task)):
        # A log that was scored again is a copy, unless its scorers are what is judged.
        scorers = log.scorers if request.graders else ""
        newest[log.model, log.spec.text("task_id") or log.name, scorers] = log
    logs = list(newest.values())
    if skipped := sorted(names | {log.name for log in found if log not in logs}):
        notes.append(f"Skipped {listed(skipped)}: no samples, another task, or retried later.")
    if len({text_of([x.spec.get("task_version"), x.spec.fields("task_args")]) for x in logs}) > 1:
        notes.append("These logs differ in the task's version or arguments. Compare with care.")
    notes += [f"{quote(log.name)} did not finish." for log in logs if log.status != "success"]
    return logs


def _without_shards(logs: list[Log], paths: dict[str, Path]) -> list[Log]:
    """The logs under `NAME.shards` are parts of the run `NAME.eval`, merged yet or not."""

    def run_of(log: Log) -> Path:
        path = paths[log.name]
        return next((p.with_suffix(".eval") for p in path.parents if p.suffix == ".shards"), path)

    runs = []
    for path, parts in grouped(logs, run_of).items():
        parts.sort(key=lambda log: paths[log.name] == path)  # the merged log has the last word
        samples = {(each.id, each.epoch): each for log in parts for each in log.samples}
        if len(parts) > 1:
            parts[-1].samples = list(samples.values())
        runs.append(parts[-1])
    return runs


def _read_log(path: Path, name: str, judged: Sequence[str]) -> Log | None:
    """None for JSON of another kind, such as the listings that Inspect keeps beside its logs."""
    archived = path.suffix.lower() == ".eval"
    documents = _members(path, name) if archived else iter([read_json(path, name)])
    match header := next(documents):
        case {"eval": dict()}:
            samples = header["samples"] if type(header.get("samples")) is list else documents
            return Log(Saved(header, "an Inspect log", name), samples, judged)
    return None


def _members(path: Path, name: str) -> Iterator[Any]:
    """An archive's header, then each of its samples."""
    try:
        with zipfile.ZipFile(path) as archive:
            # A sample that was written again leaves both members, and the last one counts.
            found = {info.filename: info for info in archive.infolist() if not info.is_dir()}
            if not (header := found.get("header.json") or found.get("_journal/start.json")):
                raise zipfile.BadZipFile("it has no header")
            members = [header, *(found[each] for each in found if each.startswith("samples/"))]
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise too_large(name)
            for member in members:
                place = f"{name}/{member.filename}"
                yield parse_json(decode_json(_unpacked(archive, member, place), place), place)
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, ValueError) as error:
        message = f"this is not a readable .eval archive ({error})"
        remedy = "copy it again, or run `inspect log convert --to json` on it"
        raise StudyError(Problem(name, None, message, remedy)) from None


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: str) -> bytes:
    if member.file_size > _MAX_MEMBER_BYTES:
        message = f"this expands to more than {_MAX_MEMBER_BYTES // 2**20} MB"
        raise StudyError(Problem(place, None, message, "export a table, and import that"))
    if member.compress_type not in _METHODS:
        raise zipfile.BadZipFile("Inspect does not compress this way")
    with archive.open(member) as file:
        # In small steps: a member may understate its size, and zipfile inflates first.
        return b"".join(iter(lambda: file.read(4096), b""))
