"""How like an everyday coding prompt a query is, whatever the pages say."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from orgbrief.search.embedding.encoder import Floats, as_bytes, unit_rows
from orgbrief.search.embedding.model import Model, encoder_of, fitted_file

_NEIGHBOURS = 5
_SAME_PROMPT_COSINE = 0.99


def likeness(model: Model, vector: Floats, *, leave_out_itself: bool = False) -> float:
    """The mean cosine with the nearest few. In a fit, a prompt must not be its own neighbour."""
    cosines = vectors_of(model) @ vector
    if leave_out_itself:
        cosines = cosines[cosines < _SAME_PROMPT_COSINE]
    return float(np.sort(cosines)[-_NEIGHBOURS:].mean())


@cache
def vectors_of(model: Model) -> Floats:
    with open(_file_of(model), "rb") as file:
        return unit_rows(file.read(), model.dimensions)


def write(model: Model, prompts: Iterable[str]) -> None:
    """For benchmarks/fit_floor.py."""
    vectors = np.array([encoder_of(model).embed(prompt.split()).vector for prompt in prompts])
    with open(_file_of(model), "wb") as file:
        file.write(as_bytes(vectors))
    vectors_of.cache_clear()


def _file_of(model: Model) -> str:
    return fitted_file(f"{model.name}.int8")
