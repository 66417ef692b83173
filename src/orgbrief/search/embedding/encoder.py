"""What running any model takes: its session, and the way from the parts of a text to their vectors."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

MOST_TOKENS = 256
"""Of a text, with the two that a model puts around it."""
_MOST_PARTS = 255


class Embedding(NamedTuple):
    vector: Floats
    """Of the whole text, of length 1."""
    tokens: Floats
    """Of each token that carries meaning, as it was read in context."""
    owners: NDArray[np.uint8]
    """For each of those tokens, the part of the text that it is from."""


class Encoder(ABC):
    """A loaded model. Several threads may use one."""

    @abstractmethod
    def tokenize(self, part: str, *, is_first: bool) -> list[int]:
        """The tokens of one part of a text, with no special ones."""

    @abstractmethod
    def read(self, tokens: list[int]) -> tuple[Floats, Floats]:
        """A vector for the whole, and a row for each token. Both must centre on 0: signs are compared."""

    @abstractmethod
    def carries_meaning(self, token: int) -> bool:
        """False for tokens not worth matching, such as punctuation."""

    def embed(self, parts: Sequence[str]) -> Embedding:
        """The parts are read as one text. Texts are never batched: quantisation would make them differ."""
        owned = [
            (token, owner)
            for owner, part in enumerate(parts[:_MOST_PARTS])
            for token in self.tokenize(part, is_first=owner == 0)
        ][: MOST_TOKENS - 2]
        whole, rows = self.read([token for token, _ in owned])
        kept = [place for place, (token, _) in enumerate(owned) if self.carries_meaning(token)]
        return Embedding(unit(whole), rows[kept], np.array([owned[place][1] for place in kept], np.uint8))


def open_session(graph_file: str) -> Any:
    """The only import of onnxruntime, which otherwise stores a device id and reports to its maker."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # those of Windows
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts side by side use the cores better
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph_file, options, ["CPUExecutionProvider"])


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def unit_rows(data: bytes, dimensions: int) -> Floats:
    """From vectors that are stored with a byte for each dimension."""
    return unit(np.frombuffer(data, np.int8).reshape(-1, dimensions).astype(np.float32))


def as_bytes(vectors: Floats) -> bytes:
    """A byte for each dimension. The vectors' lengths are lost."""
    return bytes(np.round(vectors * (127 / np.abs(vectors).max(axis=-1, keepdims=True))).astype(np.int8))
