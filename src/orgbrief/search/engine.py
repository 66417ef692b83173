"""Search over a library's pages."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from orgbrief.library.view import View
from orgbrief.search.embedding import model_files
from orgbrief.search.embedding.model_files import ModelError
from orgbrief.search.index.indexer import Indexer, Progress
from orgbrief.search.index.languages import ENGLISH, language_of
from orgbrief.search.index.store import SCHEMA, Store, Totals
from orgbrief.search.index.terms import words
from orgbrief.search.passages.outline import Outlines
from orgbrief.search.passages.packing import Packed
from orgbrief.search.query.keywords import Keywords
from orgbrief.search.query.retrieval import TEXTS_EMBEDDED_IN_PASSING, Found, Retrieval

if TYPE_CHECKING:
    from orgbrief.search.embedding.vectors import Vectors

T = TypeVar("T")

_QUERY_CHARACTERS = 2_000
_PAGES_SIGNED_IN_PASSING = 300
_LEAST_SHARE_EMBEDDED = 0.7

READY, MISSING, OFF, NOT_NEEDED = "ready", "missing", "off", "not needed"


class State(NamedTuple):
    model: str
    language: str
    passages: int
    pages_to_embed: int


class Searcher:
    def __init__(self, view: View) -> None:
        self.view = view
        self.wants_indexing = False
        """Whether the last search would have gained from `index`."""

    def search(self, query: str, budget: int, *, within: Collection[str] | None = None) -> Packed:
        return self.find(query, budget, within=within).packed(Outlines(self.view), budget)

    def find(self, query: str, budget: int, *, within: Collection[str] | None = None) -> Found:
        """Enough sentences for `budget`, best first. Raises BusyError past the view's patience."""
        query = query[:_QUERY_CHARACTERS].encode(errors="replace").decode()

        def work(store: Store, totals: Totals, vectors: Vectors | None) -> Found:
            pages = None if within is None else store.page_ids(within)
            retrieval = Retrieval(store, Keywords(store, totals, query), 20 + budget // 200, pages)
            found = retrieval.found(vectors)
            self.wants_indexing |= retrieval.lacks_vectors
            return found

        return self.with_index(query, work)

    def with_index(self, query: str, work: Callable[[Store, Totals, Vectors | None], T]) -> T:
        """Runs `work` on an index that matches the view, and that does not change meanwhile."""
        patience = self.view.patience
        deadline = None if patience is None else time.monotonic() + patience
        catalog, store = self.view.catalog, self._store()
        while True:
            totals = Indexer(store).follow(catalog, self.view.settings.language, deadline)
            vectors = self._vectors_for(query, store, totals)
            store.database.execute("BEGIN")
            try:
                if store.totals() == totals:  # else another process has moved the index meanwhile
                    return work(store, totals, vectors)
            finally:
                store.database.rollback()

    def index(self, progress: Progress) -> None:
        """Raises ModelError, with the keywords indexed, where the model cannot be had."""
        store = self._store()
        totals = Indexer(store).follow(self.view.catalog, self.view.settings.language, progress=progress)
        if self._model_state(totals) in (READY, MISSING):
            model_files.fetch()
            vectors = self._vectors(store)
            vectors.tidy()
            vectors.complete(progress)

    def state(self) -> State:
        store = self._store()
        totals = Indexer(store).follow(self.view.catalog, self.view.settings.language)
        model = self._model_state(totals)
        unsigned = len(store.unsigned_pages()) if model in (READY, MISSING) else 0
        return State(model, totals.language, totals.chunks, unsigned)

    def _vectors_for(self, query: str, store: Store, totals: Totals) -> Vectors | None:
        """None where keywords must serve."""
        model = self._model_state(totals)
        self.wants_indexing = model == MISSING
        if model != READY or not (asked := words(query.casefold())) or not _reads_as_english(asked):
            return None
        try:
            vectors = self._vectors(store)
            if store.unsigned_pages():
                vectors.catch_up(_PAGES_SIGNED_IN_PASSING, TEXTS_EMBEDDED_IN_PASSING)
        except (ModelError, ImportError):
            self.wants_indexing = True
            return None
        unsigned = len(store.unsigned_pages())
        self.wants_indexing = unsigned > 0
        return vectors if totals.pages - unsigned >= _LEAST_SHARE_EMBEDDED * totals.pages else None

    def _model_state(self, totals: Totals) -> str:
        if not self.view.settings.model:
            return OFF
        if totals.language != ENGLISH or not totals.chunks:
            return NOT_NEEDED
        return READY if model_files.is_ready() else MISSING

    def _store(self) -> Store:
        return Store(self.view.database("search", SCHEMA))

    def _vectors(self, store: Store) -> Vectors:
        # Our products are small, and OpenBLAS's threads would spin beside the model's.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from orgbrief.search.embedding import vectors

        return vectors.Vectors(store, self.view.database("embeddings", vectors.SCHEMA, shared=True))


def _reads_as_english(asked: list[str]) -> bool:
    """A name with an accent makes no query foreign, so only most of its letters or its grammar can."""
    letters = "".join(asked)
    if len(letters.encode("ascii", errors="ignore")) < 0.7 * len(letters):
        return False
    return len(asked) < 5 or language_of(word for word in asked if word.isascii()) == ENGLISH
