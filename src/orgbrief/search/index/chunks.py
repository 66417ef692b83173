"""Cuts a page into sentences, which are served, and runs of them, which are indexed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from orgbrief.budget import size
from orgbrief.pages.page import Block, Card, Field, heading_trails

_CHUNK_BYTES = 500
_MOST_ASKS = 20
_LONGEST_SENTENCE = 400
_SHORTEST_SENTENCE = 25
# A stop after an initial, as in "U.S." or "e.g.", or before a small letter, ends nothing.
_SENTENCE_END = re.compile(r"""(?<!\b\w)[.!?]["'”’)]*\s+(?![a-z])|[。！？]+[」）”]*\s*""")


class Sentence(NamedTuple):
    line: int
    text: str
    joint: str
    """What stands between it and the sentence before: a line break where it opens a block."""
    is_code: bool = False


class Chunk(NamedTuple):
    section: int
    """Its field's place in the page."""
    opens_section: bool
    context: str
    """The page's title and the headings above the chunk."""
    heading: str
    """Its own, unless that is the title."""
    sentences: Sequence[Sentence]
    asks: Sequence[str]


def chunks(card: Card, fields: Sequence[Field], asks: Mapping[str, Sequence[str]]) -> Iterator[Chunk]:
    """Chunks of even length, none of which crosses a heading."""
    fields = fields or [Field("", 0, 1, [Block(1, card.description or card.title)])]
    waiting = [*asks.get("", ())]  # the asks of a heading with no text go to the text that follows
    for number, (field, trail) in enumerate(zip(fields, heading_trails(fields), strict=True)):
        waiting += asks.get(field.heading, ()) if field.heading else ()
        sentences = [sentence for block in field.blocks for sentence in _sentences(block)]
        has_subsection = number + 1 < len(fields) and fields[number + 1].level > field.level
        if not sentences and not has_subsection and field.heading:
            sentences = [Sentence(field.line, field.heading, "\n")]
        if sentences:
            context = " > ".join(
                [card.title, *(above.heading for above in trail if above.heading != card.title)]
            )
            heading = field.heading * (field.heading != card.title)
            for place, run in enumerate(_even_runs(sentences)):
                yield Chunk(number, not place, context, heading, run, waiting[-_MOST_ASKS:])
            waiting = []


def _even_runs(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    total = sum(size(sentence.text) for sentence in sentences)
    even = total / (total // _CHUNK_BYTES + 1)
    run: list[Sentence] = []
    used = 0
    for sentence in sentences:
        if run and used + size(sentence.text) / 2 > even:
            yield run
            run, used = [], 0
        run.append(sentence)
        used += size(sentence.text)
    yield run


def _sentences(block: Block) -> Iterator[Sentence]:
    text, line, joint, start = block.text, block.line, "\n", 0
    for end in _ends(text, block.is_code):
        piece = text[start:end]
        if piece.strip():
            yield Sentence(
                line, piece.rstrip() if block.is_code else " ".join(piece.split()), joint, block.is_code
            )
            gap = piece[len(piece.rstrip()) :]
            joint = gap if block.is_code else " " * bool(gap)
        line += piece.count("\n")
        start = end


def _ends(text: str, is_code: bool) -> Iterator[int]:
    start = 0
    stops = () if is_code else (stop.end() for stop in _SENTENCE_END.finditer(text))
    for end in (*stops, len(text)):
        if end < len(text) and size(text[start:end]) < _SHORTEST_SENTENCE:
            continue
        while size(text[start : min(end, start + _LONGEST_SENTENCE + 1)]) > _LONGEST_SENTENCE:
            start = _pause(text, start, is_code)
            yield start
        yield end
        start = end


def _pause(text: str, start: int, is_code: bool) -> int:
    """Where to break a run that is too long: at the strongest pause in the second half of what fits."""
    fits = len(text[start : start + _LONGEST_SENTENCE].encode()[:_LONGEST_SENTENCE].decode(errors="ignore"))
    marks = ("\n", " ") if is_code else ("; ", "；", " | ", ", ", "，", "、", "\n", " ")
    for mark in marks:
        if (place := text.rfind(mark, start + fits // 3, start + fits)) >= 0:
            return place + len(mark)
    return start + fits
