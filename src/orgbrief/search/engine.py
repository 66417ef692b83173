"""Search over a library's pages."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from orgbrief.library.view import View
from orgbrief.search.embedding import folder_models, shared_store
from orgbrief.search.embedding.folder_models import FolderModels
from orgbrief.search.embedding.models import FOR_ENGLISH
from orgbrief.search.index.indexer import Indexer, Progress
from orgbrief.search.index.languages import ENGLISH
from orgbrief.search.index.store import SCHEMA, Store, Totals
from orgbrief.search.passages.outline import Outlines
from orgbrief.search.passages.packing import Packed
from orgbrief.search.query.blending import blended
from orgbrief.search.query.keywords import Keywords
from orgbrief.search.query.retrieval import Found, Retrieval

if TYPE_CHECKING:
    from orgbrief.search.embedding.vectors import Vectors

T = TypeVar("T")

READY, MISSING, OFF = folder_models.READY, folder_models.MISSING, folder_models.OFF
UNAVAILABLE, NOT_NEEDED = folder_models.UNAVAILABLE, folder_models.NOT_NEEDED

_QUERY_CHARACTERS = 2_000


class State(NamedTuple):
    model: str
    """READY, MISSING and so on, for the models together."""
    language: str
    """The one with most text."""
    passages: int
    pages_to_embed: int
    languages: dict[str, int]
    """How many pages each has."""
    models: list[str]
    reason: str
    """Why a model is missing or unavailable."""


class Searcher:
    def __init__(self, view: View) -> None:
        self.view = view
        self.wants_indexing = False
        """Whether the last search would have gained from `index`."""
        self._store = Store(view.database("search", SCHEMA))

    def search(self, query: str, budget: int, *, within: Collection[str] | None = None) -> Packed:
        return self.find(query, budget, within=within).packed(Outlines(self.view), budget)

    def find(self, query: str, budget: int, *, within: Collection[str] | None = None) -> Found:
        """Enough sentences for `budget`, best first. Raises BusyError past the view's patience."""
        query = query[:_QUERY_CHARACTERS].encode(errors="replace").decode()

        def by_one_model(totals: Totals, vectors: Vectors | None) -> Found:
            pages = None if within is None else self._store.page_ids(within)
            keywords = Keywords(self._store, totals, query)
            retrieval = Retrieval(self._store, keywords, 20 + budget // 200, pages)
            found = retrieval.found(vectors)
            self.wants_indexing |= retrieval.lacks_vectors
            return found

        return blended(self._for_each_model(by_one_model))

    def with_index(self, work: Callable[[Store, Totals, Vectors | None], T]) -> T:
        """Runs `work` with the model for the folder's main language."""
        return self._for_each_model(lambda totals, vectors: work(self._store, totals, vectors), most=1)[0]

    def index(self, progress: Progress, announce: Callable[[str], None] | None = None) -> None:
        """Raises ModelError, with the keywords indexed, where a model cannot be had.

        `announce` tells the user of a download. Without it, `notices` does.
        """
        totals = self._follow(progress=progress)
        # An earlier run may have embedded a page just as it was withheld.
        shared_store.forget_unserved(self.view, self._store)
        FolderModels(self.view, self._store, totals).complete(progress, announce)

    def state(self) -> State:
        totals = self._follow()
        models = FolderModels(self.view, self._store, totals)
        readiness, reason = models.state()
        return State(
            readiness,
            totals.language,
            totals.chunks,
            models.pages_to_embed(),
            self._store.pages_by_language(),
            [model.name for model in models.wanted],
            reason,
        )

    def notices(self) -> list[str]:
        """What the user should be told about the models, after a search."""
        return FolderModels(self.view, self._store, self._store.totals()).notices()

    def _for_each_model(
        self, work: Callable[[Totals, Vectors | None], T], most: int | None = None
    ) -> list[T]:
        """On an index that matches the view, and does not change meanwhile. With no model, it runs once."""
        patience = self.view.patience
        deadline = None if patience is None else time.monotonic() + patience
        while True:
            totals = self._follow(deadline)
            models = FolderModels(self.view, self._store, totals)
            usable = models.usable()
            self.wants_indexing = models.wants_indexing
            self._store.database.execute("BEGIN")
            try:
                if self._store.totals() != totals:  # another process has moved the index meanwhile
                    continue
                if len(usable) < 2:
                    return [work(totals, usable[0] if usable else None)]
                # The other model reads the other languages, so this one ranks as if they were not there.
                in_english = totals._replace(languages=(ENGLISH,), is_english=True)
                return [
                    work(in_english if each.model == FOR_ENGLISH else totals, each) for each in usable[:most]
                ]
            finally:
                self._store.database.rollback()

    def _follow(self, deadline: float | None = None, progress: Progress | None = None) -> Totals:
        indexer = Indexer(self._store, lambda: shared_store.forget_unserved(self.view, self._store))
        return indexer.follow(self.view.catalog, self.view.settings.language, deadline, progress)
