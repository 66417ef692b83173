"""Runs a byte-pair tokenizer with tiktoken, which loads in a sixth of the time that `tokenizers` takes."""

import json
import marshal
import os

from tiktoken import Encoding

_FILE = "vocabulary.marshal"


def convert(tokenizer_file: str, folder: str) -> None:
    """From a tokenizer.json that splits by one pattern, and merges its tokens in the order of their ids."""
    with open(tokenizer_file, encoding="utf-8") as file:
        published = json.load(file)
    pattern = published["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    # The file spells a byte that prints as itself, and the others as the characters from 256 on.
    unprintable = [byte for byte in range(256) if not chr(byte).isprintable() or chr(byte) == " "]
    as_byte = dict(enumerate(unprintable, 256))
    ranks = {
        token.translate(as_byte).encode("latin-1"): rank
        for token, rank in published["model"]["vocab"].items()
    }
    with open(os.path.join(folder, _FILE), "wb") as file:
        marshal.dump((pattern, ranks), file)


def load(folder: str) -> Encoding:
    with open(os.path.join(folder, _FILE), "rb") as file:
        pattern, ranks = marshal.loads(file.read())
    return Encoding(_FILE, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
