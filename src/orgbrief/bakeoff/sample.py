"""Some of a folder's visible pages, copied to a scratch folder, with the product's own tools on them."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial

from orgbrief.context.prompt_passages import choose
from orgbrief.hosts.prompt import asks_for_nothing
from orgbrief.library.catalog import Catalog
from orgbrief.library.library import Org
from orgbrief.library.notes import Notes, write_notes
from orgbrief.library.reader import Reader
from orgbrief.pages.page import Page
from orgbrief.pages.parse import parse_page
from orgbrief.runtime.files import write_atomically
from orgbrief.search.embedding.model_files import ModelError
from orgbrief.search.index.indexer import Progress
from orgbrief.tools.toolbox import Navigator


def visible_texts(org: Org, paths: list[str]) -> dict[str, str]:
    """Through the gate and the mask."""
    read = zip(paths, Reader(org.root).read(paths), strict=True)
    pages = (parse_page(path, raw, org.policy) for path, raw in read if isinstance(raw, str))
    return {page.card.path: page.text for page in pages if isinstance(page, Page)}


class Sample:
    """It only grows, so each larger subset indexes just what it adds."""

    def __init__(self, source: Org, scratch: str, has_notes: bool) -> None:
        self._source = source
        self._tools: dict[bool, Navigator] = {}
        for notes in (False, True)[: 1 + has_notes]:
            os.mkdir(root := os.path.join(scratch, "noted" if notes else "plain"))
            self._tools[notes] = Navigator(Org(root, source.settings, source=source.source, scratch=True))
        self._opened: dict[str, str] = {}
        self.paths: set[str] = set()

    def grow_to(self, paths: Collection[str], catalog: Catalog, progress: Progress) -> None:
        for path, text in visible_texts(self._source, sorted(set(paths) - self.paths)).items():
            for notes, tools in self._tools.items():
                write_atomically(os.path.join(tools.org.root, path), text.encode(), durable=False)
                if notes and (stored := catalog.notes(path)):
                    write_notes(tools.org.root, path, Notes.model_validate(stored))
        self.paths.update(paths)
        self._opened.clear()
        for tools in self._tools.values():
            with suppress(ModelError):  # the report says which search was measured
                tools.org.attempt(partial(tools.searcher.index, progress))

    def model(self) -> str:
        tools = self._tools[False]
        return tools.org.attempt(tools.searcher.state).model

    def search(self, question: str, notes: bool) -> tuple[str, Iterable[str]]:
        answer = self._tools[notes].search(question)
        return answer.text, answer.paths

    def prompt_hook(self, prompt: str, notes: bool) -> tuple[str, Iterable[str]]:
        tools = self._tools[notes]
        if asks_for_nothing(prompt):
            return "", ()
        return tools.org.attempt(lambda: choose(tools.searcher, prompt, None, patience=None))

    def opened(self, path: str) -> str:
        """What an assistant that knows where to go is sent: the page's folder as far as it, then the page."""
        if path not in self._opened:
            tools, texts = self._tools[False], []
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
            self._opened[path] = "\n".join(texts)
        return self._opened[path]

    def close(self) -> None:
        for tools in self._tools.values():
            tools.org.close()
