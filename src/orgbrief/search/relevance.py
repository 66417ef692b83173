"""The floor: whether the pages bear on a prompt at all."""

import math
from operator import mul

from orgbrief.search.engine import Found

# A signal's weight with keywords alone, and beside the model. benchmarks/fit_floor.py derives them.
WEIGHTS = {
    "constant": (-3.82, -7.81),
    "best_score": (1.11, 0.53),
    "coverage": (1.58, 0.26),
    "unknown_terms": (-3.48, -1.24),
    "terms": (0.68, 0.32),
    "folder_size": (-0.8, -0.41),
    "cosine": (0.0, 12.88),
}
_CHUNKS_LOOKED_AT = 10


def is_relevant(found: Found) -> bool:
    weights = (pair[found.used_model] for pair in WEIGHTS.values())
    return bool(found.candidates) and sum(map(mul, weights, signals(found))) >= 0


def signals(found: Found) -> list[float]:
    """In the order of WEIGHTS."""
    keywords, best = found.keywords, found.candidates[:_CHUNKS_LOOKED_AT]
    unknown = sum(term not in keywords.counts for term in keywords.terms) / max(len(keywords.terms), 1)
    size = math.log(keywords.totals.chunks + 1)
    return [
        1,
        best[0].score,
        max(keywords.coverage(candidate.chunk) for candidate in best),
        unknown * size / 6,  # the more pages there are, the more it says that none has a word
        math.log(len(keywords.terms) + 1),
        size,
        max(candidate.cosine for candidate in best),
    ]
