"""Where a block's sentences lie. They are what is ranked, and where a huge block may be cut."""

import re
from collections.abc import Iterator

from orgbrief.budget import size

_LONGEST_BYTES = 400
_SHORTEST_BYTES = 25
# A stop after an initial, as in "U.S." or "e.g.", or before a small letter, ends nothing.
_SENTENCE_END = re.compile(r"""(?<!\b\w)[.!?]["'”’)]*\s+(?![a-z])|[。！？]+[」）”]*\s*""")


def sentence_spans(text: str, is_code: bool) -> Iterator[tuple[int, int]]:
    """Starts and ends that cover the text. Very short sentences are joined, and very long ones broken."""
    start = 0
    stops = () if is_code else (stop.end() for stop in _SENTENCE_END.finditer(text))
    for end in (*stops, len(text)):
        if end < len(text) and size(text[start:end]) < _SHORTEST_BYTES:
            continue
        while size(text[start : min(end, start + _LONGEST_BYTES + 1)]) > _LONGEST_BYTES:
            pause = _pause(text, start, is_code)
            yield start, pause
            start = pause
        if end > start:
            yield start, end
        start = end


def _pause(text: str, start: int, is_code: bool) -> int:
    """Where to break a run that is too long: at the strongest pause in the later part of what fits."""
    fits = len(text[start : start + _LONGEST_BYTES].encode()[:_LONGEST_BYTES].decode(errors="ignore"))
    marks = ("\n", " ") if is_code else ("; ", "；", " | ", ", ", "，", "、", "\n", " ")
    for mark in marks:
        if (place := text.rfind(mark, start + fits // 3, start + fits)) >= 0:
            return place + len(mark)
    return start + fits
