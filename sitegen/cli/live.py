"""A study or a suite as its files are now, for `sitegen serve`."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path

from sitegen import api
from sitegen.errors import SitegenError
from sitegen.output.on_demand import StudyFiles, SuiteFiles
from sitegen.pages.publication import Publication
from sitegen.report.model import Report
from sitegen.study import settings_file
from sitegen.study.load import visible_in
from sitegen.study.memo import Memo
from sitegen.tables.read import SUFFIXES

_READ = {*SUFFIXES, ".toml", ".md", ".lock", ".json"}


class Live:
    """Compares the files with those last read, so no edit depends on an event being seen."""

    def __init__(self, folder: Path, on_read: Callable[[str | None], None]) -> None:
        """`on_read` is called after each reading, with the problem or None."""
        self._folder, self._on_read = folder, on_read
        self._memos: defaultdict[Path, Memo] = defaultdict(Memo)
        self._reports: dict[Path, tuple[Hashable, Report]] = {}
        # Pages share their work, so one is made at a time.
        self._lock = threading.RLock()
        self._version = ""
        self._site: StudyFiles | SuiteFiles | str = ""

    def version(self) -> str:
        """Changes whenever a file that the site is made from does. It reads no study."""
        folders = [self._folder]
        with suppress(OSError):
            folders += sorted(path.parent for path in self._folder.glob(f"*/{settings_file.NAME}"))
        return hashlib.sha256(repr([self._stamps(each) for each in folders]).encode()).hexdigest()

    def refresh(self) -> str:
        """Reads whatever has changed. Gives the version from before it started reading."""
        with self._lock:
            if (version := self.version()) != self._version:
                try:
                    self._site = self._read()
                except (SitegenError, OSError) as error:
                    self._site = str(error)
                self._version = version
                self._on_read(self._site if isinstance(self._site, str) else None)
            return version

    def get(self, path: str) -> tuple[str, bytes | str | None]:
        """The version, and the file at `path`: or None, or as text the problem that prevents it."""
        with self._lock:
            version = self.refresh()
            try:
                return version, self._site if isinstance(self._site, str) else self._site.file(path)
            except SitegenError as error:
                # The chart engine stopped. Its unfinished charts must not be kept.
                self._version = ""
                return version, str(error)

    def _read(self) -> StudyFiles | SuiteFiles:
        if suite := api.suite_at(self._folder):
            return SuiteFiles(suite, suite.each(self._report))
        return StudyFiles(self._report(self._folder), Publication())

    def _report(self, folder: Path) -> Report:
        memo, stamps = self._memos[folder], self._stamps(folder)
        if folder not in self._reports or self._reports[folder][0] != stamps:
            try:
                self._reports[folder] = stamps, api.report(api.load(folder, memo=memo))
            finally:
                memo.tidy()
        return self._reports[folder][1]

    def _stamps(self, folder: Path) -> Hashable:
        with suppress(OSError):
            paths = [path for path in visible_in(folder) if path.suffix.lower() in _READ]
            paths += visible_in(folder / "results")
            return tuple((path, self._memos[folder].stamp(path)) for path in paths)
        return None
