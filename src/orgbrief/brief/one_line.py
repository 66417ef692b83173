"""Writes a field's tree of blocks on one line, so that it means the same, also when its end is cut off."""

import re
from collections.abc import Sequence

from orgbrief.budget import Span
from orgbrief.pages.page import LABEL, Block

_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]")
_STRUCK = re.compile(r"~~[^~]{1,200}~~")
# A cut keeps so many characters of what a lead-in introduces, or drops the lead-in's last sentence too.
_START_OF_ITEM = 20
_LONGEST_LEAD_IN = 200


def on_one_line(blocks: Sequence[Block]) -> tuple[str, list[Span]]:
    """The text, and the spans of it in which no cut may fall.

    Where other text follows what a block governs, brackets show how far the block reaches:
    "Staging: (Wipe it freely.) Production: Open a ticket."
    """
    last_governed = _last_governed(blocks)
    pieces: list[str] = []
    spans: list[Span] = []
    length = 0
    closing: dict[int, str] = {}
    for place, block in enumerate(blocks):
        text = _flat(block)
        reach = last_governed[place]
        if reach > place:
            first_item = min(len(_flat(blocks[place + 1])), _START_OF_ITEM)
            spans.append((length + _last_sentence_start(text), length + len(text) + 1 + first_item))
        if place < reach < len(blocks) - 1:
            text += " ("
            closing[reach] = closing.get(reach, "") + ")"
        else:
            text += closing.pop(place, "") + " "
        pieces.append(text)
        length += len(text)
    line = "".join(pieces).rstrip()
    return line, spans + [struck.span() for struck in _STRUCK.finditer(line)]


def _last_governed(blocks: Sequence[Block]) -> list[int]:
    """For each block, the place of the last block under it, or its own place."""
    last = list(range(len(blocks)))
    for place in reversed(range(len(blocks))):
        if (parent := blocks[place].parent) >= 0:
            last[parent] = max(last[parent], last[place])
    return last


def _flat(block: Block) -> str:
    text = block.text
    if block.is_code:
        text = " ".join(f"`{line.strip()}`" for line in text.split("\n") if line.strip())
    text = " ".join(text.split())
    return f"{text}:" if block.kind == LABEL and text[-1:].isalnum() else text


def _last_sentence_start(text: str) -> int:
    earliest = max(len(text) - _LONGEST_LEAD_IN, 0)
    ends = [found.end() for found in _SENTENCE_END.finditer(text, earliest, len(text) - 1)]
    return ends[-1] if ends else earliest
