"""The one way from a file to a page."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from orgbrief.library.conversions import Conversions
from orgbrief.library.reader import Reader, Unreadable, read_page_text
from orgbrief.pages.earlier import earlier_text
from orgbrief.pages.formats.document import FormatError
from orgbrief.pages.gate import Policy
from orgbrief.pages.order import SLOW_FORMATS, kind_of
from orgbrief.pages.page import Page, Withheld
from orgbrief.pages.parse import parse_page
from orgbrief.runtime import packages
from orgbrief.runtime.files import is_inside
from orgbrief.runtime.parallel import parallel_map, usable_cores
from orgbrief.settings.values import Settings
from orgbrief.sources.folder_rules import FolderRules, root_from_top, rules_in
from orgbrief.sources.ignore import Verdicts
from orgbrief.sources.source import Source, source_of

T = TypeVar("T")

# Less text than this is parsed sooner than a further process is started.
_CHARACTERS_FOR_A_PROCESS = 100_000


class _Unparsed(NamedTuple):
    path: str
    text: str
    policy: Policy


def install_readers(paths: Iterable[str], seconds: float | None) -> None:
    """Waits for the packages that these pages are read with at once. Call it outside any transaction."""
    if any(kind_of(path) == "rst" for path in paths):
        with suppress(packages.PackagesError):  # each page then names the cause
            packages.require("rst", seconds=seconds)


class Loader:
    def __init__(
        self, sources: list[Source], settings: Settings, conversions: Conversions | None = None
    ) -> None:
        """Without `conversions`, it reads only files of text."""
        self._sources = sources
        self._settings = settings
        self._conversions = conversions
        self._reader = Reader(read_page_text)
        self._rules: dict[tuple[Source, str], FolderRules] = {}
        self._verdicts = {source: Verdicts(source, root_from_top(source)) for source in sources}

    def texts(self, paths: Sequence[str]) -> list[str | Unreadable]:
        return self._reader.read([source_of(self._sources, path).file_of(path) for path in paths])

    def pages(self, paths: Sequence[str]) -> list[Page | Withheld | Unreadable]:
        return self.pages_as(paths, lambda page: page)

    def pages_as(
        self, paths: Sequence[str], convert: Callable[[Page], T], *, for_notes: bool = False
    ) -> list[T | Withheld | Unreadable]:
        """Many pages are parsed and converted on several cores, so `convert` must do no I/O.

        With `for_notes`, a page also knows what 0.1.0 served of it, which takes time to work out.
        """

        def finished(file: _Unparsed | Page | Withheld | Unreadable) -> T | Withheld | Unreadable:
            page = _parsed(file) if isinstance(file, _Unparsed) else file
            if not isinstance(page, Page):
                return page
            if for_notes and isinstance(file, _Unparsed) and kind_of(file.path) == "markdown":
                page = page._replace(earlier=earlier_text(file.text, page.text))
            return convert(page)

        files = self._files(paths)
        characters = sum(len(file.text) for file in files if isinstance(file, _Unparsed))
        processes = min(usable_cores(), len(files), characters // _CHARACTERS_FOR_A_PROCESS)
        return parallel_map(finished, files, processes)

    def _files(self, paths: Sequence[str]) -> list[_Unparsed | Page | Withheld | Unreadable]:
        of_text = [path for path in paths if not (self._conversions and kind_of(path) in SLOW_FORMATS)]
        texts = dict(zip(of_text, self.texts(of_text), strict=True))
        try:
            return [self._file(path, texts.get(path, "")) for path in paths]
        finally:
            if self._conversions:
                self._conversions.close()

    def _file(self, path: str, text: str | Unreadable) -> _Unparsed | Page | Withheld | Unreadable:
        if isinstance(text, Unreadable):
            return text
        source = source_of(self._sources, path)
        inside = _real_place(source, path)
        rules = self._rules_in(source, inside[: inside.rfind("/") + 1])
        # The listing leaves ignored files out, but a long run's may be old, and onboarding has none.
        if rules.ignore_files.stamp and (
            reason := self._verdicts[source].why_ignored(rules.ignore_files, inside)
        ):
            return Withheld(path, reason, "", ())
        policy = Policy(rules.withheld_types, rules.scopes)
        if self._conversions and kind_of(path) in SLOW_FORMATS:
            return self._conversions.page(path, policy)
        if kind_of(path) == "rst" and (fault := packages.fault("rst")):
            return Unreadable(fault, may_pass=True, is_pending=not packages.has_failed("rst"))
        return _Unparsed(path, text, policy)

    def _rules_in(self, source: Source, folder: str) -> FolderRules:
        if (source, folder) not in self._rules:
            self._rules[source, folder] = rules_in(source, folder, self._settings)
        return self._rules[source, folder]


def _parsed(file: _Unparsed) -> Page | Withheld | Unreadable:
    try:
        return parse_page(*file)
    except FormatError as error:
        return Unreadable(str(error))
    except Exception as error:  # a fault of ours on one page must not cost all the others
        return Unreadable(f"orgbrief failed on it ({type(error).__name__}); please report that")


def _real_place(source: Source, path: str) -> str:
    """Where the file really is in its source, so that a link cannot carry it away from its rules."""
    file = source.file_of(path)
    if os.path.islink(file) and is_inside(file, source.root):
        return os.path.relpath(os.path.realpath(file), source.root).replace(os.sep, "/")
    return path.removeprefix(source.prefix)
