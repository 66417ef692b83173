"""The one way from a file to a page."""

import os
from collections.abc import Sequence

from orgbrief.library.reader import Reader, Unreadable
from orgbrief.pages.gate import Policy
from orgbrief.pages.page import Page, Withheld
from orgbrief.pages.parse import parse_page
from orgbrief.runtime.files import is_inside
from orgbrief.settings.values import Settings
from orgbrief.sources.folder_rules import FolderRules, root_from_top, rules_in
from orgbrief.sources.ignore import Verdicts
from orgbrief.sources.source import Source, source_of


class Loader:
    def __init__(self, sources: list[Source], settings: Settings) -> None:
        self._sources = sources
        self._settings = settings
        self._reader = Reader()
        self._rules: dict[tuple[Source, str], FolderRules] = {}
        self._verdicts = {source: Verdicts(source, root_from_top(source)) for source in sources}

    def texts(self, paths: Sequence[str]) -> list[str | Unreadable]:
        return self._reader.read([source_of(self._sources, path).file_of(path) for path in paths])

    def pages(self, paths: Sequence[str]) -> list[Page | Withheld | Unreadable]:
        return [self._page(path, text) for path, text in zip(paths, self.texts(paths), strict=True)]

    def _page(self, path: str, text: str | Unreadable) -> Page | Withheld | Unreadable:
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
        return parse_page(path, text, Policy(rules.withheld_types, rules.scopes))

    def _rules_in(self, source: Source, folder: str) -> FolderRules:
        if (source, folder) not in self._rules:
            self._rules[source, folder] = rules_in(source, folder, self._settings)
        return self._rules[source, folder]


def _real_place(source: Source, path: str) -> str:
    """Where the file really is in its source, so that a link cannot carry it away from its rules."""
    file = source.file_of(path)
    if os.path.islink(file) and is_inside(file, source.root):
        return os.path.relpath(os.path.realpath(file), source.root).replace(os.sep, "/")
    return path.removeprefix(source.prefix)
