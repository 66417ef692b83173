"""Picks the chunks that are worth measuring, from a long list by keywords and one by meaning."""

from collections import defaultdict
from collections.abc import Sequence

from orgbrief.search.index.store import PAGE_SHIFT

_RANK_OFFSET = 40
_SAY_OF_KEYWORDS, _SAY_OF_THE_PAGE = 0.8, 0.3


def fused(by_keywords: Sequence[int], by_meaning: Sequence[int], count: int) -> list[int]:
    """By reciprocal rank: fairly high in both lists beats high in one, and a likely page lifts its chunks."""
    scores: dict[int, float] = defaultdict(float)
    for chunks, say in ((by_keywords, _SAY_OF_KEYWORDS), (by_meaning, 1.0)):
        for rank, chunk in enumerate(chunks):
            scores[chunk] += say / (_RANK_OFFSET + rank)
    pages: dict[int, float] = defaultdict(float)
    for chunk, score in scores.items():
        pages[chunk >> PAGE_SHIFT] = max(pages[chunk >> PAGE_SHIFT], score)
    return sorted(scores, key=lambda chunk: -scores[chunk] - _SAY_OF_THE_PAGE * pages[chunk >> PAGE_SHIFT])[
        :count
    ]
