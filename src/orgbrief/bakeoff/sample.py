"""Some of a folder's visible pages, copied to a scratch folder, with the product's own tools on them."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from orgbrief.context.prompt_passages import choose
from orgbrief.hosts.prompt import asks_for_nothing
from orgbrief.library.catalog import Catalog
from orgbrief.library.library import Library
from orgbrief.library.notes import Notes, write_notes
from orgbrief.pages.page import Page
from orgbrief.runtime.files import write_atomically
from orgbrief.search.embedding.model_files import ModelError
from orgbrief.search.engine import Searcher
from orgbrief.search.index.indexer import Progress
from orgbrief.tools.toolbox import Toolbox


def visible_texts(library: Library, paths: list[str]) -> dict[str, str]:
    """Through the gate and the mask."""
    pages = library.load(paths)
    return {page.card.path: page.text for page in pages if isinstance(page, Page)}


class Sample:
    """It only grows, so each larger subset indexes just what it adds."""

    def __init__(self, source: Library, scratch: str, has_notes: bool) -> None:
        self._source = source
        self._libraries: dict[bool, Library] = {}
        for notes in (False, True)[: 1 + has_notes]:
            os.mkdir(root := os.path.join(scratch, "noted" if notes else "plain"))
            self._libraries[notes] = Library(root, source.settings, source=source.source, scratch=True)
        self._opened: dict[str, str] = {}
        self.paths: set[str] = set()

    def grow_to(self, paths: Collection[str], catalog: Catalog, progress: Progress) -> None:
        for path, text in visible_texts(self._source, sorted(set(paths) - self.paths)).items():
            for notes, library in self._libraries.items():
                write_atomically(os.path.join(library.root, path), text.encode(), durable=False)
                if notes and (stored := catalog.notes(path)):
                    write_notes(library.root, path, Notes.model_validate(stored))
        self.paths.update(paths)
        self._opened.clear()
        for library in self._libraries.values():
            with suppress(ModelError):  # the report says which search was measured
                library.call(lambda view: Searcher(view).index(progress))

    def model(self) -> str:
        return self._libraries[False].call(lambda view: Searcher(view).state()).model

    def search(self, question: str, notes: bool) -> tuple[str, Iterable[str]]:
        answer = self._libraries[notes].call(lambda view: Toolbox(view).search(question))
        return answer.text, answer.paths

    def prompt_hook(self, prompt: str, notes: bool) -> tuple[str, Iterable[str]]:
        if asks_for_nothing(prompt):
            return "", ()
        return self._libraries[notes].call(lambda view: choose(Searcher(view), prompt, None))

    def opened(self, path: str) -> str:
        """What an assistant that knows where to go is sent: the page's folder as far as it, then the page."""
        if path not in self._opened:
            self._opened[path] = self._libraries[False].call(lambda view: _way_to(Toolbox(view), path))
        return self._opened[path]

    def close(self) -> None:
        for library in self._libraries.values():
            library.close()


def _way_to(tools: Toolbox, path: str) -> str:
    texts = []
    offset: int | None = 0
    while offset is not None:
        listing = tools.list(path.rpartition("/")[0], offset)
        texts.append(listing.text)
        is_there = any(page["path"] == path for page in listing.data["pages"])
        offset = None if is_there else listing.data["next_offset"]
    offset = 0
    while offset is not None:
        part = tools.read(path, offset=offset)
        texts.append(part.text)
        offset = part.data["next_offset"]
    return "\n".join(texts)
