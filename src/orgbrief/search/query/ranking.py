"""Weighs all the signals into each sentence's chance of holding the answer."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from orgbrief.budget import size
from orgbrief.search.index.chunks import Sentence
from orgbrief.search.index.store import PAGE_SHIFT, Indexed
from orgbrief.search.passages.outline import Hit
from orgbrief.search.query.keywords import Keywords
from orgbrief.search.query.weights import Signals, require_same_names, weigh

if TYPE_CHECKING:
    from orgbrief.search.embedding.nearness import Nearness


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


def measured(
    chunks: Sequence[Indexed], keywords: Keywords, nearness: Sequence[Nearness] | None
) -> Iterator[Candidate]:
    """Every sentence of the chunks, with its signals. `nearness` has a row for each."""
    pages = keywords.page_scores({chunk.id >> PAGE_SHIFT for chunk in chunks})
    rows = iter(nearness or ())
    for chunk in chunks:
        of_chunk = keywords.of_chunk(chunk)
        of_chunk["page"] = pages.get(chunk.id >> PAGE_SHIFT, 0)
        of_chunk["page_size"] = math.log(chunk.page_chunks)
        for place, of_sentence in enumerate(keywords.of_sentences(chunk)):
            sentence = chunk.sentences[place]
            of_sentence["length"] = math.log(size(sentence.text))
            of_sentence["opens_section"] = chunk.opens_section and not place
            of_sentence["is_code"] = sentence.is_code
            if nearness:
                near = next(rows)
                if not place:
                    of_chunk["near_chunk"] = near.chunk
                    of_chunk["near_chunk_tokens"] = near.chunk_tokens
                    of_chunk["near_context"] = near.context
                    of_chunk["near_ask"] = near.ask
                    of_chunk["near_ask_tokens"] = near.ask_tokens
                of_sentence["near_sentence"] = near.sentence
                of_sentence["near_sentence_tokens"] = near.sentence_tokens
            yield Candidate(chunk, place, of_chunk, of_sentence)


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
