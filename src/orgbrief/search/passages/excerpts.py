"""Cuts a block that is too large to serve whole. Every cut is marked."""

from orgbrief.budget import MARK, clip, size
from orgbrief.pages.page import Block
from orgbrief.search.index.sentences import sentence_spans


def excerpt(block: Block, focus: int, room: int) -> str:
    """The sentences around `focus`, after the first, which often says what the others are."""
    text, is_code = block.text, block.is_code
    if size(text) <= room:
        return text
    gap = f"\n{MARK}\n" if is_code else f" {MARK} "
    opening_end = next(sentence_spans(text[:room], is_code), (0, 0))[1]
    opening = text[:opening_end].rstrip() if opening_end <= focus else ""
    if size(opening) > room // 3:
        opening = ""
    start, end = _around(text, is_code, focus, opening_end if opening else 0, room - size(opening + 2 * gap))
    if opening and start == opening_end:
        start = 0
    before = (opening + gap if opening else gap.lstrip()) if start else ""
    after = gap.rstrip() if text[end:].strip() else ""
    return clip(before + text[start:end].rstrip() + after, room)


def _around(text: str, is_code: bool, focus: int, earliest: int, room: int) -> tuple[int, int]:
    """Grows from the sentence at `focus`, a sentence to each side in turn."""
    offset = max(earliest, focus - room)
    starts = [offset + start for start, _ in sentence_spans(text[offset:focus], is_code)]
    ends = [focus + end for _, end in sentence_spans(text[focus : focus + room + 1], is_code)][::-1]
    start, end = focus, ends.pop() if ends else focus
    while ends or starts:
        if ends and size(text[start : (later := ends.pop())]) <= room:
            end = later
        if starts and size(text[(earlier := starts.pop()) : end]) <= room:
            start = earlier
    return start, end
