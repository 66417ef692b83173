"""The five tools, each traced before it runs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from orgbrief import limits
from orgbrief.budget import size
from orgbrief.errors import RefusedError
from orgbrief.library.library import Org
from orgbrief.pages.page import Page, Withheld
from orgbrief.runtime import trace
from orgbrief.runtime.clock import today
from orgbrief.sources.listing import Listing
from orgbrief.tools.answer import Answer

if TYPE_CHECKING:
    from orgbrief.library.catalog import Catalog
    from orgbrief.search.engine import Searcher
    from orgbrief.tools.folders import Shelves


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


class Navigator:
    """Each tool imports only what it needs: a command's wait is mostly imports."""

    def __init__(self, org: Org) -> None:
        self.org = org
        self._shelved: tuple[str, Shelves] | None = None

    @cached_property
    def searcher(self) -> Searcher:
        from orgbrief.search.engine import Searcher

        return Searcher(self.org)

    def overview(self) -> Answer:
        from orgbrief.brief.compose import missing_from_profile

        def work() -> Answer:
            top = self.list()
            missing = missing_from_profile(self._shelves(self.org.catalog()).cards.values())
            profile = f"The profile lacks {', '.join(missing)}." if missing else "The profile is complete."
            text = f"Reference material from {self.org.source}. {profile}\n{top.text}"
            return Answer(text, top.data | {"source": self.org.source, "profile_lacks": missing})

        return self.org.attempt(work)

    def list(self, folder: str = "", offset: int = 0) -> Answer:
        from orgbrief.tools.locate import find_folder, missing

        def work() -> Answer:
            catalog = self.org.catalog()
            shelves = self._shelves(catalog)
            found = find_folder(self.org.root, shelves.counts, folder)
            if found is None:
                raise missing("folder", folder, filter(None, shelves.counts))
            return shelves.listing(found, catalog.notices(), today(), offset)

        return self.org.attempt(work)

    def read(
        self,
        path: str,
        section: str | None = None,
        line: int | None = None,
        offset: int = 0,
        budget: int = limits.READ_BYTES,
    ) -> Answer:
        from orgbrief.tools.reading import excerpt

        listing = Listing(self.org.root)
        if path not in listing.pages:  # labels and links have the forms path:line and path#section
            name, _, number = path.rpartition(":")
            if name and number.isdecimal() and len(number) < 10:
                path, line = name, line or int(number)
            elif ".md#" in path:
                path, _, anchor = path.rpartition("#")
                section = section or anchor
        return excerpt(self._open(listing, path), today(), section, line, offset, budget)

    def search(self, query: str, filters: object = None, budget: int = limits.PASSAGES_BYTES) -> Answer:
        from orgbrief.tools.searching import search

        return search(self.org, self.searcher, query, filters, budget)

    def relations(self, path: str) -> Answer:
        from orgbrief.tools.relations import relations

        def work() -> Answer:
            catalog = self.org.catalog()
            found = self._find(catalog.listing, path)
            shelves = self._shelves(catalog)
            if found not in shelves.cards:
                self._open(catalog.listing, found)  # says why
            return relations(catalog, shelves, found, today())

        return self.org.attempt(work)

    def _find(self, listing: Listing, spelled: str) -> str:
        from orgbrief.tools.locate import find_page, missing

        if found := find_page(listing, spelled):
            return found
        raise missing(
            "page", spelled, sorted(self.org.attempt(lambda: self.org.catalog(listing=listing).versions()))
        )

    def _open(self, listing: Listing, spelled: str) -> Page:
        """Reads the file itself, so the gate judges the page as it is now."""
        from orgbrief.library.reader import Reader, Unreadable
        from orgbrief.pages.parse import parse_page
        from orgbrief.tools.locate import shown, unreadable

        path = self._find(listing, spelled)
        (text,) = Reader(self.org.root).read([path])
        if isinstance(text, Unreadable):
            raise unreadable(path, text.cause)
        page = parse_page(path, text, self.org.policy)
        if isinstance(page, Withheld):
            raise RefusedError(
                "withheld", f"{shown(spelled)} is withheld: {page.reason}. {page.notice}".strip()
            )
        return page

    def _shelves(self, catalog: Catalog) -> Shelves:
        from orgbrief.tools.folders import Shelves

        if not self._shelved or self._shelved[0] != catalog.revision:
            self._shelved = catalog.revision, Shelves(catalog.cards())
        return self._shelved[1]
