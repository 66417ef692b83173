"""Weighs all the signals into each sentence's chance of holding the answer."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from orgbrief.search.index.chunks import Sentence
from orgbrief.search.index.store import Indexed
from orgbrief.search.passages.outline import Hit
from orgbrief.search.query.weights import Signals, require_same_names, weigh


class Candidate(NamedTuple):
    chunk: Indexed
    place: int
    """Of the sentence in the chunk."""
    chunk_signals: Signals
    sentence_signals: Signals
    score: float = 0.0
    chance: float = 0.0

    @property
    def sentence(self) -> Sentence:
        return self.chunk.sentences[self.place]

    @property
    def hit(self) -> Hit:
        """Its block, worth its own chance."""
        return Hit(self.chunk.path, self.chunk.section, self.sentence.block, self.chance, self.sentence.start)

    @property
    def signals(self) -> Signals:
        return {**self.chunk_signals, **self.sentence_signals}

    @property
    def cosine(self) -> float:
        """Of the query and the chunk, or the nearest of its asks. 0 without the model."""
        return self.chunk_signals.get("near_chunk", 0) + self.chunk_signals.get("near_ask", 0)


def ranked(candidates: Sequence[Candidate], weights: Signals) -> list[Candidate]:
    """Best first, with chances that add up to 1."""
    if not candidates:
        return []
    require_same_names(candidates[0].signals, weights)
    of_chunks = {each.chunk.id: weigh(each.chunk_signals, weights) for each in candidates if not each.place}
    scores = [of_chunks[each.chunk.id] + weigh(each.sentence_signals, weights) for each in candidates]
    return _by_chance(candidates, scores, scores)


def favouring(candidates: Sequence[Candidate], bonus: Callable[[Candidate], float]) -> list[Candidate]:
    """Ranked again, as if each had scored `bonus` more. Their scores stay what the signals gave."""
    scores = [each.score for each in candidates]
    return _by_chance(
        candidates, scores, [math.log(each.chance or 1e-300) + bonus(each) for each in candidates]
    )


def _by_chance(
    candidates: Sequence[Candidate], scores: list[float], log_odds: list[float]
) -> list[Candidate]:
    best = max(log_odds, default=0)
    odds = [math.exp(each - best) for each in log_odds]
    total = sum(odds)
    scored = [
        Candidate(each.chunk, each.place, each.chunk_signals, each.sentence_signals, score, its_odds / total)
        for each, score, its_odds in zip(candidates, scores, odds, strict=True)
    ]
    return sorted(scored, key=lambda each: (-each.chance, each.chunk.path, each.chunk.id, each.place))
