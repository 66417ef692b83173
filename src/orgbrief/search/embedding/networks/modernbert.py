"""Runs a ModernBERT whose vector is that of its first token, on the graph that modernbert_graph.py builds."""

import json
import os

import numpy as np

from orgbrief.search.embedding.encoder import MOST_TOKENS, Encoder, Floats, open_session
from orgbrief.search.embedding.networks import byte_pairs
from orgbrief.search.embedding.networks.checkpoint import Checkpoint

GRAPH_FILE = "graph.onnx"
_TOKEN_TABLE = "embeddings.tok_embeddings.weight"
_LONGEST_PART = 16 * MOST_TOKENS


class ModernBertEncoder(Encoder):
    def __init__(self, config_file: str, weights_file: str, built_folder: str, centres_file: str) -> None:
        with open(config_file, encoding="utf-8") as file:
            config = json.load(file)
        self._first, self._last = config["cls_token_id"], config["sep_token_id"]
        self._checkpoint = Checkpoint(weights_file)
        self._tokenizer = byte_pairs.load(built_folder)
        self._session = open_session(os.path.join(built_folder, GRAPH_FILE))
        places = np.arange(MOST_TOKENS)
        is_in_window = abs(places[:, None] - places) <= config["local_attention"] // 2
        self._window = np.where(is_in_window, 0, -1e9).astype(np.float32)[None, None]
        # All of this network's vectors lean one way, which would leave their signs alike.
        self._text_centre, self._token_centre = np.load(centres_file)
        self.read([])  # a file that was cut short fails here, and not in the middle of a search

    def tokenize(self, part: str, *, is_first: bool) -> list[int]:
        space = "" if is_first else " "
        return self._tokenizer.encode_ordinary(space + part[:_LONGEST_PART])

    def read(self, tokens: list[int]) -> tuple[Floats, Floats]:
        states = self.states(tokens)
        return states[0] - self._text_centre, states[1:-1] - self._token_centre

    def states(self, tokens: list[int]) -> Floats:
        """What the network gives for each token, the two around them included."""
        rows = self._checkpoint.rows(_TOKEN_TABLE, [self._first, *tokens, self._last])
        inputs = {"tokens": rows[None], "window": self._window[..., : len(rows), : len(rows)]}
        states: Floats = self._session.run(None, inputs)[0][0]
        return states

    def carries_meaning(self, token: int) -> bool:
        # A token may be a piece of a character, which decodes to a replacement mark.
        return any(
            character.isalnum() or character == "\ufffd" for character in self._tokenizer.decode([token])
        )
