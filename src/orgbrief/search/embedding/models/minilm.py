"""all-MiniLM-L6-v2 (Apache 2.0): small and quick, for English."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgbrief.search.embedding.model import Download, Model

if TYPE_CHECKING:
    from orgbrief.search.embedding.encoder import Encoder

TOKENIZER = Download(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
GRAPH = Download(
    "onnx/model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)


def _load(model: Model) -> Encoder:
    from orgbrief.search.embedding.networks.bert import BertEncoder

    return BertEncoder(model.path_of(TOKENIZER), model.path_of(GRAPH))


MINILM = Model(
    name="minilm",
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    downloads=(TOKENIZER, GRAPH),
    packages=("model",),
    dimensions=384,
    code=("embedding/models/minilm.py", "embedding/networks/bert.py", "embedding/encoder.py"),
    load=_load,
)
