"""Weighs all the signals into each sentence's chance of holding the answer."""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from orgbrief.core.budget import size
from orgbrief.search.chunks import Sentence
from orgbrief.search.keywords import Keywords
from orgbrief.search.store import PAGE_SHIFT, Indexed

# A signal's weight with keywords alone, and beside the model. benchmarks/fit_weights.py derives them.
WEIGHTS = {
    "words": (2.7, 0.3),
    "fragments": (1.5, 0.0),
    "pairs": (0.6, 0.7),
    "heading": (1.0, 0.0),
    "about": (1.0, 0.3),
    "asks": (3.0, 3.0),
    "ask_fragments": (2.0, 0.0),
    "page": (2.1, 1.2),
    "page_size": (-0.45, -0.6),
    "sentence_words": (2.2, 0.1),
    "sentence_fragments": (0.5, 0.0),
    "length": (0.3, 0.2),
    "opens_section": (0.8, 0.1),
    "is_code": (-1.0, -0.3),
    "near_chunk": (0.0, 6.0),
    "near_ask": (0.0, 5.0),
    "near_context": (0.0, 3.0),
    "near_sentence": (0.0, 6.0),
    "near_chunk_tokens": (0.0, 7.5),
    "near_sentence_tokens": (0.0, 8.0),
}


class Candidate(NamedTuple):
    chunk: Indexed
    place: int
    """Of the sentence in the chunk."""
    signals: Sequence[float]
    """In the order of WEIGHTS."""
    chance: float = 0

    @property
    def sentence(self) -> Sentence:
        return self.chunk.sentences[self.place]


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
    candidates = [Candidate(*row, its_odds / total) for row, its_odds in zip(found, odds, strict=True)]
    return sorted(
        candidates, key=lambda candidate: (-candidate.chance, candidate.chunk.path, candidate.chunk.id)
    )
