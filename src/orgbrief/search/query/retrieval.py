"""Gathers a query's candidates, by keywords and by meaning, and has them ranked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from orgbrief.search.embedding.model_files import ModelError
from orgbrief.search.index.store import Indexed, Store
from orgbrief.search.query.keywords import Keywords
from orgbrief.search.query.ranking import Candidate, measured, ranked
from orgbrief.search.query.weights import KEYWORDS, weights_of

if TYPE_CHECKING:
    from orgbrief.search.embedding.model import Floats
    from orgbrief.search.embedding.vectors import Vectors

TEXTS_EMBEDDED_IN_PASSING = 8
"""A search embeds this much of what has changed. The rest is left to the background."""
_LEAST_COSINE = 0.2


class Found(NamedTuple):
    candidates: list[Candidate]
    """Sentences, best first."""
    keywords: Keywords
    model: str = KEYWORDS
    """Whose weights ranked them."""
    vector: Floats | None = None
    """The query's, where a model was used."""


class Retrieval:
    """One query, on one state of the index."""

    def __init__(self, store: Store, keywords: Keywords, count: int, pages: Sequence[int] | None) -> None:
        """`count` is about how many chunks each way of finding gives. `pages` narrows the search."""
        self._store, self._keywords, self._count, self._pages = store, keywords, count, pages
        self.lacks_vectors = False

    def found(self, query: str, vectors: Vectors | None, model: str) -> Found:
        try:
            if vectors and (found := self._by_meaning(query, vectors, model)):
                return found
        except ModelError:
            self.lacks_vectors = True
        chunks = self._store.chunks(self._keywords.best_chunks(2 * self._count, self._pages))
        candidates = [*measured(chunks, self._keywords, None)]
        return Found(ranked(candidates, weights_of(KEYWORDS).ranking), self._keywords)

    def _by_meaning(self, query: str, vectors: Vectors, model: str) -> Found | None:
        """None where too few of the chunks have their vectors yet."""
        from orgbrief.search.embedding.nearness import Meaning
        from orgbrief.search.embedding.vectors import texts_of

        keywords, meaning = self._keywords, Meaning(query, self._keywords.weight_of)
        ids = [
            *keywords.best_chunks(self._count * 2 // 3, self._pages),
            *meaning.nearest(*vectors.signs(), self._count, self._pages),
        ]
        chunks: list[Indexed] = sorted(self._store.chunks(ids), key=lambda chunk: ids.index(chunk.id))
        texts = texts_of(chunks)
        stored = vectors.stored(texts)
        # A page too new for its vectors still competes, with the chunks that its keywords favour.
        if lacking := [chunk.key for chunk in chunks if chunk.key not in stored]:
            self.lacks_vectors = True
            if len(lacking) > self._count:
                return None
            vectors.embed({key: texts[key] for key in lacking[:TEXTS_EMBEDDED_IN_PASSING]})
            stored |= vectors.stored(lacking)
            chunks = [chunk for chunk in chunks if chunk.key in stored]
        if not chunks:
            return None
        nearness = meaning.of_sentences(chunks, stored)
        is_near = keywords.words or max(row.chunk for row in nearness) >= _LEAST_COSINE
        candidates = [*measured(chunks, keywords, nearness)] if is_near else []
        return Found(ranked(candidates, weights_of(model).ranking), keywords, model, meaning.vector)
