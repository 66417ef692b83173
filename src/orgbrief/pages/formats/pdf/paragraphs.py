"""Gathers a PDF's lines into paragraphs, by the room between them."""

import re
from collections import Counter
from itertools import pairwise

from orgbrief.pages.formats.layout import PAGE_BREAK
from orgbrief.pages.formats.pdf.lines import CELL_BREAK, HYPHEN_AT_BREAK, Line
from orgbrief.pages.formats.typed_lists import starts_item

_STOPS = tuple(".:!?。：！？")
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*+){HYPHEN_AT_BREAK}(\f?)(\w*)")
_UNSPACED = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]")
_MARKER_GAP = re.compile(rf"^(\S|\(?[\w.]{{1,8}}[.)]|\d[\d.]*\.\d+){CELL_BREAK}")
# In units of the type's size.
_USUAL_LEADING = 1.2
_TALLEST_RISE_IN_A_ROW = 5
_CODE_CHARACTER_WIDTH = 0.6


class Paragraph:
    def __init__(self, line: Line) -> None:
        self.lines = [line]
        self.first = line
        self.text = _MARKER_GAP.sub(r"\1 ", line.text, 1) if line.text.count(CELL_BREAK) == 1 else line.text
        self.cell_lefts = line.cell_lefts[: self.text.count(CELL_BREAK) + 1]
        self.is_row = CELL_BREAK in self.text and not line.is_code

    def add(self, line: Line, joint: str) -> None:
        self.lines.append(line)
        self.text += joint + line.text
        self.is_row |= joint == CELL_BREAK
        self.cell_lefts += line.cell_lefts if joint == CELL_BREAK else line.cell_lefts[1:]

    def cells_under(self, header: "Paragraph") -> list[str]:
        """An empty cell leaves no trace, so in a short row each cell goes under the nearest heading."""
        cells, columns = self.text.split(CELL_BREAK), header.cell_lefts
        if len(cells) >= len(columns):
            return cells
        placed = [""] * len(columns)
        for cell, left in zip(cells, self.cell_lefts, strict=True):
            distances = [abs(column - left) for column in columns]
            placed[distances.index(min(distances))] += f" {cell}"
        return placed


def paragraphs_of(lines: list[Line]) -> list[Paragraph]:
    leading, paragraphs = _usual_leading(lines), list[Paragraph]()
    for line in lines:
        joint = _joint(paragraphs[-1], line, leading) if paragraphs else None
        if joint is None:
            paragraphs.append(Paragraph(line))
        else:
            paragraphs[-1].add(line, joint)
    _mend_broken_words(paragraphs)
    return paragraphs


def _usual_leading(lines: list[Line]) -> float:
    """The distance between two lines of one paragraph, for type of size 1."""
    distances = Counter(
        round((below.baseline - above.baseline) / below.size, 1)
        for above, below in pairwise(lines)
        if above.size == below.size > 0 and below.baseline > above.baseline and below.text[0].islower()
    )
    return min(distances.most_common(1)[0][0], 2.5) if distances else _USUAL_LEADING


def _joint(paragraph: Paragraph, line: Line, leading: float) -> str | None:
    """What joins the line to the paragraph; None where it starts another."""
    above = paragraph.lines[-1]
    is_same_type = abs(line.size - above.size) < 0.08 * above.size
    if line.page != above.page:
        runs_on = line.page == above.page + 1 and line.text[0].islower() and not above.text.endswith(_STOPS)
        is_prose = not (paragraph.is_row or line.is_code or starts_item(line.text))
        return PAGE_BREAK if is_same_type and runs_on and is_prose else None
    drop = line.baseline - above.baseline
    # The next cell of a row starts further right, and not lower. A page's next column starts much higher.
    rise = paragraph.first.baseline - line.baseline
    if (
        drop < line.size / 2
        and rise < _TALLEST_RISE_IN_A_ROW * line.size
        and line.left > above.right - line.size
    ):
        return CELL_BREAK if line.left - above.right > line.size / 2 or drop < -line.size / 2 else " "
    if paragraph.first.is_code and line.is_code and 0 < drop < 3 * line.size:
        indent = round(max(line.left - paragraph.first.left, 0) / (_CODE_CHARACTER_WIDTH * line.size))
        return "\n" + " " * min(indent, 100)
    if not is_same_type or not -line.size / 2 < drop < (leading + 0.15) * line.size:
        return None
    if paragraph.is_row:
        return " " if line.left > paragraph.first.left + line.size else None
    if starts_item(line.text) or CELL_BREAK in line.text or (above.is_bold and _stands_out(paragraph, line)):
        return None
    if above.text.endswith(HYPHEN_AT_BREAK) or (
        _UNSPACED.match(above.text[-1]) and _UNSPACED.match(line.text)
    ):
        return ""
    # With no room between paragraphs, one shows by an indent or by the short line before it.
    is_short = above.right + line.size * len(line.text.split()[0]) < max(line.right, paragraph.first.right)
    is_indented = line.left > above.left + line.size / 2 and not starts_item(paragraph.text)
    if above.text.endswith(_STOPS) and (is_short or is_indented):
        return None
    return "\n" if is_short else " "


def _stands_out(bold: Paragraph, following: Line) -> bool:
    return bold.first.is_bold and not following.is_bold and not following.text[0].islower()


def _mend_broken_words(paragraphs: list[Paragraph]) -> None:
    """A hyphen at a line's end may belong to the word. How the rest of the document spells it decides."""
    everything = " ".join(paragraph.text for paragraph in paragraphs).lower()
    words = set(re.findall(r"\w+(?:-\w+)?", everything))
    broken = [(start, end) for start, _, end in _BROKEN_WORD.findall(everything)]
    hyphenates = sum((start + end in words) - (f"{start}-{end}" in words) for start, end in broken) > 0

    def mended(word: re.Match[str]) -> str:
        start, page_break, end = word.groups()
        is_whole = (start + end).lower() in words or (hyphenates and f"{start}-{end}".lower() not in words)
        return f"{start}{'' if is_whole and end[:1].islower() else '-'}{end}{page_break}"

    for paragraph in paragraphs:
        if HYPHEN_AT_BREAK in paragraph.text:
            paragraph.text = _BROKEN_WORD.sub(mended, paragraph.text)
