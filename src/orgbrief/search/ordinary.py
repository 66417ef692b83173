"""How like an ordinary coding prompt a query is, whatever the pages say."""

import os
from functools import cache

import numpy as np

from orgbrief.search.model import DIMENSIONS, Floats, unit

VECTORS = os.path.join(os.path.dirname(__file__), "ordinary.int8")
"""A row for each prompt in benchmarks/ordinary.jsonl. benchmarks/fit_floor.py writes it."""
_NEIGHBOURS = 5


@cache
def ordinary_prompts() -> Floats:
    return unit(np.fromfile(VECTORS, np.int8).reshape(-1, DIMENSIONS).astype(np.float32))


def ordinariness(vector: Floats, prompts: Floats) -> float:
    """The mean cosine with the nearest few."""
    return float(np.sort(prompts @ vector)[-_NEIGHBOURS:].mean())
