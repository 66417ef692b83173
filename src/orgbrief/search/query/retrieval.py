"""Gathers a query's candidates, by keywords and by meaning, and has them ranked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from orgbrief import limits
from orgbrief.search.embedding.folder_models import TEXTS_EMBEDDED_IN_PASSING
from orgbrief.search.embedding.model import ModelError
from orgbrief.search.index.chunks import Sentence
from orgbrief.search.index.store import PAGE_SHIFT, Indexed, Store
from orgbrief.search.passages.outline import Hit, Outlines, Place
from orgbrief.search.passages.packing import Packed, pack
from orgbrief.search.query.fusion import fused
from orgbrief.search.query.keywords import Keywords
from orgbrief.search.query.ranking import Candidate, favouring, ranked
from orgbrief.search.query.records import named_pages
from orgbrief.search.query.signals import measured
from orgbrief.search.query.weights import KEYWORDS, weights_of

if TYPE_CHECKING:
    from orgbrief.search.embedding.encoder import Floats
    from orgbrief.search.embedding.vectors import Vectors

_LIST_FACTOR = 4
_LEAST_COSINE = 0.2
# A block is served if its chance of holding the answer is worth its bytes, in the default budget.
_LEAST_CHANCE_A_BYTE = 5e-5
_FEWEST_BYTES_OF_A_BLOCK = 30
_NAMED_PAGE_BONUS = 12.0


class Found(NamedTuple):
    candidates: list[Candidate]
    """Sentences, best first."""
    keywords: Keywords
    model: str = KEYWORDS
    """Whose weights ranked them."""
    vector: Floats | None = None
    """The query's, where a model was used."""
    names_a_page: bool = False
    """Whether the query names a decision record by its number."""

    @property
    def hits(self) -> list[Hit]:
        """Blocks, best first. Each is worth the chance that one of its sentences holds the answer."""
        likeliest: dict[Place, Sentence] = {}
        chances: dict[Place, float] = defaultdict(float)
        for candidate in self.candidates:
            sentence = candidate.sentence
            place = candidate.chunk.path, candidate.chunk.section, sentence.block
            likeliest.setdefault(place, sentence)
            chances[place] += candidate.chance
        hits = [Hit(*place, chance, likeliest[place].start) for place, chance in chances.items()]
        return sorted(hits, key=lambda hit: -hit.worth)

    @property
    def pages(self) -> dict[str, float]:
        """By path, each page's chance, best first."""
        chances: dict[str, float] = {}
        for candidate in self.candidates:
            chances[candidate.chunk.path] = chances.get(candidate.chunk.path, 0) + candidate.chance
        return dict(sorted(chances.items(), key=lambda page: -page[1]))

    def packed(self, outlines: Outlines, budget: int) -> Packed:
        """As many passages as the evidence calls for: few where one block stands out."""
        hits = self.hits
        # Whoever raises the budget wants the less likely blocks too.
        least_worth = _LEAST_CHANCE_A_BYTE / max(1, budget / limits.PASSAGES_BYTES) ** 2
        likely = [hit for hit in hits if hit.worth >= least_worth * _FEWEST_BYTES_OF_A_BLOCK] or hits[:1]
        if likely and all(outlines[hit.path].card.is_dead for hit in likely):
            likely += islice((hit for hit in hits if not outlines[hit.path].card.is_dead), 1)
        return pack(outlines, likely, budget, query=self.keywords.query, least_worth=least_worth)


class Retrieval:
    """One query, on one state of the index."""

    def __init__(self, store: Store, keywords: Keywords, count: int, pages: Sequence[int] | None) -> None:
        """`count` is about how many chunks to measure. `pages` narrows the search."""
        self._store, self._keywords, self._count, self._pages = store, keywords, count, pages
        self.lacks_vectors = False
        self._named = [page for page in named_pages(store, keywords.query) if pages is None or page in pages]

    def found(self, vectors: Vectors | None) -> Found:
        found = self._ranked(self._keywords.query, vectors)
        if not self._named:
            return found

        def bonus(candidate: Candidate) -> float:
            return _NAMED_PAGE_BONUS if candidate.chunk.id >> PAGE_SHIFT in self._named else 0

        return found._replace(candidates=favouring(found.candidates, bonus), names_a_page=True)

    def _chunks(self, ids: list[int]) -> list[Indexed]:
        """In the order of `ids`, after those of the pages that the query names."""
        named = [
            chunk.id for page in self._named for chunk in islice(self._store.chunks_of(page), self._count)
        ]
        order = {chunk: rank for rank, chunk in enumerate(dict.fromkeys([*named, *ids]))}
        return sorted(self._store.chunks(order), key=lambda chunk: order[chunk.id])

    def _ranked(self, query: str, vectors: Vectors | None) -> Found:
        try:
            if vectors and (found := self._by_meaning(query, vectors)):
                return found
        except ModelError:
            self.lacks_vectors = True
        chunks = self._chunks(self._keywords.best_chunks(2 * self._count, self._pages))
        candidates = measured(chunks, self._keywords, None)
        return Found(ranked(candidates, weights_of(KEYWORDS).ranking), self._keywords)

    def _by_meaning(self, query: str, vectors: Vectors) -> Found | None:
        """None where too few of the chunks have their vectors yet."""
        from orgbrief.search.embedding.nearness import Meaning
        from orgbrief.search.embedding.vectors import texts_of

        keywords, meaning = self._keywords, Meaning(query, self._keywords.weight_of, vectors.model)
        by_keywords = keywords.best_chunks(_LIST_FACTOR * self._count, self._pages)
        by_meaning = meaning.nearest(vectors.sketches(), _LIST_FACTOR * self._count, self._pages)
        chunks = self._chunks(fused(by_keywords, by_meaning, self._count * 5 // 4))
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
        candidates = measured(chunks, keywords, nearness) if is_near else []
        model = vectors.model.name
        return Found(ranked(candidates, weights_of(model).ranking), keywords, model, meaning.vector)
