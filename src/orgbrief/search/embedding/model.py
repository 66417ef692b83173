"""Runs the embedding model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from orgbrief.search.embedding.model_files import TOKENIZER, WEIGHTS, ModelError, path_of
from orgbrief.search.index.languages import ENGLISH, function_words

Floats = NDArray[np.float32]

DIMENSIONS = 384
_MOST_TOKENS = 256
_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~‘’“”–—…•"


class Embedding(NamedTuple):
    vector: Floats
    """Of the whole text, of length 1."""
    tokens: Floats
    """Of each token that carries meaning, as it was read in context."""
    owners: NDArray[np.uint8]
    """For each of those tokens, the part of the text that it is from."""


class Model:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts side by side use the cores better
        options.log_severity_level = 4
        try:
            with ThreadPoolExecutor(1) as beside:  # compiling frees the GIL, and takes as long as the session
                compiled = beside.submit(Tokenizer.from_file(path_of(TOKENIZER)).compile)
                self._session = onnxruntime.InferenceSession(
                    path_of(WEIGHTS), options, ["CPUExecutionProvider"]
                )
            self._tokenizer = compiled.result()
        except Exception:
            raise ModelError(f"the model in {os.path.dirname(path_of(TOKENIZER))} cannot be loaded") from None
        self._first, self._last = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]"))
        self._empty = set(
            map(self._tokenizer.token_to_id, [*function_words(ENGLISH), *_PUNCTUATION, "[UNK]"])
        )

    def embed(self, parts: Sequence[str]) -> Embedding:
        """The parts are read as one text. Texts are never batched: quantisation would make them differ."""
        owned = [
            (token, owner)
            for owner, part in enumerate(parts[:255])
            for token in self._tokenizer.encode(
                part, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
            ).ids
        ][: _MOST_TOKENS - 2]
        ids = np.array([[self._first, *(token for token, _ in owned), self._last]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, inputs)[0][0]
        kept = [place for place, (token, _) in enumerate(owned) if token not in self._empty]
        owners = np.array([owned[place][1] for place in kept], dtype=np.uint8)
        return Embedding(unit(states.mean(axis=0)), states[1:][kept], owners)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@cache
def loaded_model() -> Model:
    return Model()
