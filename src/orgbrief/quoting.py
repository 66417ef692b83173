"""Keeps users' text from being taken for part of our own output."""

import json


def as_text(name: str) -> str:
    """A file's name, quoted where it could be taken for part of the brief's own structure."""
    plain = name.isprintable() and ", " not in name and ": " not in name and name[:1] not in '#-+(" '
    return name if plain else json.dumps(name, ensure_ascii=False)
