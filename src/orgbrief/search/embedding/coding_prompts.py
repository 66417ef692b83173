"""How like an ordinary coding prompt a query is, whatever the pages say."""

import os
from functools import cache

import numpy as np

from orgbrief.search.embedding.model import Floats
from orgbrief.search.embedding.vectors import unit_rows

VECTORS = os.path.join(os.path.dirname(__file__), "coding_prompts.int8")
"""A row for each prompt in benchmarks/ordinary.jsonl. benchmarks/fit_floor.py writes it."""
_NEIGHBOURS = 5


@cache
def ordinary_prompts() -> Floats:
    with open(VECTORS, "rb") as file:
        return unit_rows(file.read())


def ordinariness(vector: Floats, prompts: Floats) -> float:
    """The mean cosine with the nearest few."""
    return float(np.sort(prompts @ vector)[-_NEIGHBOURS:].mean())
