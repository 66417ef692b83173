"""Weighs all the signals into each sentence's chance of holding the answer."""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from orgbrief.budget import size
from orgbrief.search.index.chunks import Sentence
from orgbrief.search.index.store import PAGE_SHIFT, Indexed
from orgbrief.search.query.keywords import Keywords

# A signal's weight with keywords alone, and beside the model. benchmarks/fit_weights.py derives them.
WEIGHTS = {
    "words": (2.72, 0.0),
    "fragments": (1.76, 0.0),
    "pairs": (0.6, 0.93),
    "heading": (2.13, 0.0),
    "about": (1.43, 0.96),
    "asks": (4.64, 4.15),
    "ask_fragments": (1.14, 0.0),
    "page": (2.1, 0.79),
    "page_size": (-0.32, -0.46),
    "sentence_words": (2.81, 0.4),
    "sentence_fragments": (0.49, 0.0),
    "length": (0.28, 0.19),
    "opens_section": (0.67, 0.48),
    "is_code": (-2.06, 0.08),
    "near_chunk": (0.0, 5.91),
    "near_ask": (0.0, 2.27),
    "near_ask_tokens": (0.0, 1.27),
    "near_context": (0.0, 2.94),
    "near_sentence": (0.0, 6.8),
    "near_chunk_tokens": (0.0, 6.3),
    "near_sentence_tokens": (0.0, 7.9),
}


class Candidate(NamedTuple):
    chunk: Indexed
    place: int
    """Of the sentence in the chunk."""
    signals: Sequence[float]
    """In the order of WEIGHTS."""
    score: float
    chance: float

    @property
    def sentence(self) -> Sentence:
        return self.chunk.sentences[self.place]

    @property
    def cosine(self) -> float:
        """Of the query and the chunk, or the nearest of its asks. 0 without the model."""
        named = dict(zip(WEIGHTS, self.signals, strict=False))
        return named.get("near_chunk", 0) + named.get("near_ask", 0)


def ranked(
    chunks: Sequence[Indexed], keywords: Keywords, nearness: Sequence[Sequence[float]] | None
) -> list[Candidate]:
    """Every sentence of the chunks, best first. The chances add up to 1."""
    pages = keywords.page_scores({chunk.id >> PAGE_SHIFT for chunk in chunks})
    near = iter(nearness or ())
    found = []
    for chunk in chunks:
        shared = (
            *keywords.of_chunk(chunk),
            pages.get(chunk.id >> PAGE_SHIFT, 0),
            math.log(chunk.page_chunks),
        )
        for place, matched in enumerate(keywords.of_sentences(chunk)):
            sentence = chunk.sentences[place]
            shape = math.log(size(sentence.text)), chunk.opens_section and not place, sentence.is_code
            found.append((chunk, place, (*shared, *matched, *shape, *next(near, ()))))
    weights = [pair[nearness is not None] for pair in WEIGHTS.values()]
    scores = [sum(map(mul, weights, signals)) for _, _, signals in found]
    best = max(scores, default=0)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    candidates = [
        Candidate(*row, score, its_odds / total)
        for row, score, its_odds in zip(found, scores, odds, strict=True)
    ]
    return sorted(
        candidates, key=lambda candidate: (-candidate.chance, candidate.chunk.path, candidate.chunk.id)
    )
