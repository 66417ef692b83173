"""The five tools, each traced before it runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from orgbrief import limits
from orgbrief.budget import size
from orgbrief.errors import RefusedError
from orgbrief.library.reader import Unreadable
from orgbrief.library.view import View
from orgbrief.pages.page import Page, Withheld
from orgbrief.runtime import trace
from orgbrief.runtime.clock import today
from orgbrief.tools.answer import Answer
from orgbrief.tools.folders import FolderTree
from orgbrief.tools.locate import find_folder, find_page, missing, shown, unreadable

if TYPE_CHECKING:
    from orgbrief.library.catalog import Catalog


def traced(session: str, tool: str, path: object, work: Callable[[], Answer]) -> Answer:
    """The call is recorded first, so that one which is refused or crashes still shows."""
    trace.record(
        session, trace.CALLED, tool, **({"paths": [path[:200]]} if isinstance(path, str) and path else {})
    )
    try:
        answer = work()
    except RefusedError as refusal:
        trace.record(session, trace.REFUSED, tool, reason=refusal.reason)
        raise
    except Exception as error:
        trace.record(session, trace.FAILED, tool, reason=type(error).__name__)
        raise
    trace.record(session, trace.SERVED, tool, paths=list(answer.paths), bytes=size(answer.text))
    return answer


class Toolbox:
    """Each tool imports only what it needs: a command's wait is mostly imports."""

    def __init__(self, view: View) -> None:
        self._view = view

    def overview(self) -> Answer:
        from orgbrief.brief.compose import missing_from_profile

        top, source = self.list(), self._view.library.source
        lacking = missing_from_profile(self._tree.cards.values())
        profile = f"The profile lacks {', '.join(lacking)}." if lacking else "The profile is complete."
        text = f"Reference material from {source}. {profile}\n{top.text}"
        return Answer(text, top.data | {"source": source, "profile_lacks": lacking})

    def list(self, folder: str = "", offset: int = 0) -> Answer:
        found = find_folder(self._view.library.root, self._tree.counts, folder)
        if found is None:
            raise missing("folder", folder, filter(None, self._tree.counts))
        return self._tree.listing(found, self._view.catalog.notices(), today(), offset)

    def read(
        self,
        path: str,
        section: str | None = None,
        line: int | None = None,
        offset: int = 0,
        budget: int = limits.READ_BYTES,
    ) -> Answer:
        from orgbrief.tools.reading import excerpt

        if path not in self._view.listing.pages:  # labels and links have the forms path:line and path#section
            name, _, number = path.rpartition(":")
            if name and number.isdecimal() and len(number) < 10:
                path, line = name, line or int(number)
            elif ".md#" in path:
                path, _, anchor = path.rpartition("#")
                section = section or anchor
        return excerpt(self._open(path), today(), section, line, offset, budget)

    def search(self, query: str, filters: object = None, budget: int = limits.PASSAGES_BYTES) -> Answer:
        from orgbrief.tools.searching import search

        return search(self._view, query, filters, budget)

    def relations(self, path: str) -> Answer:
        from orgbrief.tools.relations import relations

        found = self._find(path)
        if found not in self._tree.cards:
            self._open(found)  # says why it is not served
            raise RefusedError("changed", f"{shown(path)} changed during this call. Ask again.")
        return relations(self._view.catalog, self._tree, found, today())

    @property
    def _tree(self) -> FolderTree:
        return self._view.derived(_folder_tree)

    def _find(self, spelled: str) -> str:
        if found := find_page(self._view.listing, spelled):
            return found
        raise missing("page", spelled, sorted(self._view.catalog.versions()))

    def _open(self, spelled: str) -> Page:
        path = self._find(spelled)
        (page,) = self._view.library.load([path])
        if isinstance(page, Unreadable):
            raise unreadable(path, page.cause)
        if isinstance(page, Withheld):
            raise RefusedError(
                "withheld", f"{shown(spelled)} is withheld: {page.reason}. {page.notice}".strip()
            )
        return page


def _folder_tree(catalog: Catalog) -> FolderTree:
    return FolderTree(catalog.cards())
