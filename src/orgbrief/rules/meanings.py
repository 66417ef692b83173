"""What a step and its request mean, as far as the model can tell, and how near each chunk is to them."""

from collections.abc import Sequence

import numpy as np

from orgbrief.rules.topics import Topic
from orgbrief.search.embedding.encoder import unit_rows
from orgbrief.search.embedding.nearness import Meaning
from orgbrief.search.embedding.vectors import Vectors
from orgbrief.search.index.store import Indexed


class Meanings:
    def __init__(self, topic: Topic, vectors: Vectors) -> None:
        """Raises ModelError. With no request, the step stands for it."""
        self._vectors = vectors
        self._sketches = vectors.sketches()
        texts = filter(None, [topic.question, topic.request])
        self._meanings = [Meaning(text, lambda _: 0, vectors.model) for text in texts]

    def nearest(self, count: int, pages: Sequence[int] | None) -> list[list[int]]:
        return [meaning.nearest(self._sketches, count, pages) for meaning in self._meanings]

    def cosines(self, chunks: Sequence[Indexed]) -> list[tuple[float, float]]:
        """Of each chunk with the step, and with the request. A chunk with no vector yet is embedded later."""
        stored = self._vectors.stored(chunk.key for chunk in chunks)
        rows = unit_rows(b"".join(row.vector for row in stored.values()), self._vectors.model.dimensions)
        both = rows @ np.array([self._meanings[0].vector, self._meanings[-1].vector]).T
        known = {
            key: (float(step), float(request)) for key, (step, request) in zip(stored, both, strict=True)
        }
        return [known.get(chunk.key, (0, 0)) for chunk in chunks]
