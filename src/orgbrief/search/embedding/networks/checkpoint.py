"""Reads bfloat16 tensors from a safetensors file.

The safetensors package maps the file, and a mapped table of tokens would end up in a server's memory whole.
"""

import json
import math
from collections.abc import Iterable

import numpy as np

from orgbrief.search.embedding.encoder import Floats

_BYTES_PER_VALUE = 2


class Checkpoint:
    def __init__(self, path: str) -> None:
        self._path = path
        with open(path, "rb") as file:
            self._tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._data_start = file.tell()

    def tensor(self, name: str) -> Floats:
        shape = self._tensors[name]["shape"]
        return self._read(name, [0], math.prod(shape)).reshape(shape)

    def rows(self, name: str, rows: Iterable[int]) -> Floats:
        width = self._tensors[name]["shape"][1]
        return self._read(name, (row * width for row in rows), width).reshape(-1, width)

    def _read(self, name: str, starts: Iterable[int], count: int) -> Floats:
        """`count` values from each of `starts`."""
        offset = self._data_start + self._tensors[name]["data_offsets"][0]
        pieces = []
        with open(self._path, "rb", buffering=0) as file:
            for start in starts:
                file.seek(offset + start * _BYTES_PER_VALUE)
                pieces.append(file.read(count * _BYTES_PER_VALUE))
        # A bfloat16 is the upper half of a float32.
        return (np.frombuffer(b"".join(pieces), "<u2").astype(np.uint32) << 16).view(np.float32)
