"""The one way from a file to a page."""

from collections.abc import Sequence

from orgbrief.library.reader import Reader, Unreadable
from orgbrief.pages.gate import Policy
from orgbrief.pages.page import Page, Withheld
from orgbrief.pages.parse import parse_page
from orgbrief.settings.values import Settings


class Loader:
    def __init__(self, root: str, settings: Settings) -> None:
        self._reader = Reader(root)
        self._policy = Policy(settings.withheld_types, settings.scopes)

    def texts(self, paths: Sequence[str]) -> list[str | Unreadable]:
        return self._reader.read(paths)

    def pages(self, paths: Sequence[str]) -> list[Page | Withheld | Unreadable]:
        return [
            text if isinstance(text, Unreadable) else parse_page(path, text, self._policy)
            for path, text in zip(paths, self.texts(paths), strict=True)
        ]
