"""IBM's granite-embedding-97m-multilingual-r2 (Apache 2.0): for other languages, and across them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgbrief.search.embedding.model import Download, Model, fitted_file

if TYPE_CHECKING:
    from orgbrief.search.embedding.encoder import Encoder

CONFIG = Download("config.json", 1_216, "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc")
TOKENIZER = Download(
    "tokenizer.json", 25_301_672, "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f"
)
WEIGHTS = Download(
    "model.safetensors", 194_889_568, "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be"
)
CENTRES = "granite-centres.npy"
"""benchmarks/fit_centres.py writes it."""


def _build(model: Model, folder: str) -> None:
    from orgbrief.search.embedding.networks import byte_pairs, modernbert_graph

    byte_pairs.convert(model.path_of(TOKENIZER), folder)
    modernbert_graph.build(model.path_of(CONFIG), model.path_of(WEIGHTS), folder)


def _load(model: Model) -> Encoder:
    from orgbrief.search.embedding.networks.modernbert import ModernBertEncoder

    return ModernBertEncoder(
        model.path_of(CONFIG), model.path_of(WEIGHTS), model.built_folder, fitted_file(CENTRES)
    )


GRANITE = Model(
    name="granite",
    repository="ibm-granite/granite-embedding-97m-multilingual-r2",
    revision="d0638e6c9b1f30388df3fd3187951b547c422883",
    downloads=(CONFIG, TOKENIZER, WEIGHTS),
    packages=("model", "multilingual"),
    dimensions=384,
    code=(
        "embedding/models/granite.py",
        "embedding/networks/modernbert.py",
        "embedding/networks/modernbert_graph.py",
        "embedding/networks/byte_pairs.py",
        "embedding/encoder.py",
        f"fitted/{CENTRES}",
    ),
    load=_load,
    build=_build,
)
