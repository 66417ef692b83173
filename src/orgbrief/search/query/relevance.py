"""The floor: whether the pages bear on a prompt at all."""

import math
from operator import mul

from orgbrief.search.engine import Found

# A signal's weight with keywords alone, and beside the model. benchmarks/fit_floor.py derives them.
WEIGHTS = {
    "constant": (-3.73, 1.04),
    "best_score": (1.12, 0.39),
    "coverage": (1.54, 0.25),
    "unknown_terms": (-3.5, -1.07),
    "terms": (0.68, 0.04),
    "folder_size": (-0.82, -0.47),
    "cosine": (0.0, 11.75),
    "ordinariness": (0.0, -21.82),
}
_CHUNKS_LOOKED_AT = 10


def is_relevant(found: Found) -> bool:
    if not found.candidates:
        return False
    likeness = 0.0
    if found.vector is not None:
        from orgbrief.search.embedding.coding_prompts import ordinariness, ordinary_prompts

        likeness = ordinariness(found.vector, ordinary_prompts())
    weights = (pair[found.vector is not None] for pair in WEIGHTS.values())
    return sum(map(mul, weights, signals(found, likeness))) >= 0


def signals(found: Found, ordinariness: float) -> list[float]:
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
        ordinariness,
    ]
