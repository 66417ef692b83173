"""The lines of text on a PDF's pages, with their place and type, as PDFium finds them."""

import ctypes
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

CELL_BREAK = "\t"
"""Stands for a gap that is too wide for a space."""
HYPHEN_AT_BREAK = "\x02"
"""PDFium's mark for a hyphen at the end of a line."""

_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*+\x02?")
_WORD_GAP = re.compile(r" +(?=\S)")
_WIDEST_SPACE = 1.2
_LONGEST_FONT_NAME = 100
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx", re.IGNORECASE)
_FIXED_FONT = re.compile(rb"mono|courier|consol|menlo|cmtt|sftt", re.IGNORECASE)
_MARGIN_SHARE = 0.11


class Line(NamedTuple):
    text: str
    page: int
    cell_lefts: list[float]
    """Where the line starts, and where it starts again after each CELL_BREAK."""
    right: float
    baseline: float
    """Measured downward."""
    size: float
    is_bold: bool
    is_code: bool
    is_slanted: bool
    """Neither level nor upright, as a watermark is."""
    is_near_edge: bool

    @property
    def left(self) -> float:
        return self.cell_lefts[0]


def lines_of(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    characters = _Characters(page.get_textpage())
    _, bottom, _, top = page.get_bbox()
    margin = (top - bottom) * _MARGIN_SHARE
    for found in _LINE.finditer(characters.text):
        first, last = found.start(), found.start() + len(found[0].rstrip()) - 1
        # The ends of a line may be a bullet or a footnote's number, in another type.
        samples = [characters.nearest_visible(first + (last - first) * part // 4) for part in range(5)]
        size = sorted(map(characters.size, samples))[2]
        fonts = [characters.font(place) for place in samples]
        height = characters.origin(samples[2])
        text, cell_lefts = characters.with_gaps_marked(first, last, size)
        yield Line(
            text=text,
            page=number,
            cell_lefts=cell_lefts,
            right=characters.box(last).right,
            baseline=top - height,
            size=round(size, 1),
            is_bold=all(map(_BOLD_FONT.search, fonts)),
            is_code=all(map(_FIXED_FONT.search, fonts)),
            is_slanted=characters.is_slanted(samples[2]),
            is_near_edge=not bottom + margin < height < top - margin,
        )


class _Characters:
    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._page = text_page
        codes = (raw.FPDFText_GetUnicode(text_page, place) for place in range(text_page.count_chars()))
        self.text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        """One for each of PDFium's characters, so that places in it are PDFium's too."""

    def nearest_visible(self, place: int) -> int:
        while self.text[place].isspace():
            place += 1
        return place

    def with_gaps_marked(self, first: int, last: int, size: float) -> tuple[str, list[float]]:
        cell_lefts = [self.box(first).left]

        def gap(spaces: re.Match[str]) -> str:
            left = self.box(first + spaces.end()).left
            if left - self.box(first + spaces.start() - 1).right <= _WIDEST_SPACE * size:
                return spaces[0]
            cell_lefts.append(left)
            return CELL_BREAK

        text = _WORD_GAP.sub(gap, self.text[first : last + 1].replace(CELL_BREAK, " "))
        # Characters past the first plane may come as two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), cell_lefts

    def box(self, place: int) -> raw.FS_RECTF:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._page, place, box)
        return box

    def origin(self, place: int) -> float:
        across, up = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page, place, across, up)
        return up.value

    def size(self, place: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._page, place, matrix)
        return float(raw.FPDFText_GetFontSize(self._page, place)) * math.hypot(matrix.c, matrix.d)

    def font(self, place: int) -> bytes:
        name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
        raw.FPDFText_GetFontInfo(self._page, place, name, _LONGEST_FONT_NAME, None)
        return name.value

    def is_slanted(self, place: int) -> bool:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._page, place, matrix)
        return 15 < math.degrees(math.atan2(matrix.b, matrix.a)) % 90 < 75
