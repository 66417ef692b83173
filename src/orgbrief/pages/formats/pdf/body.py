"""Finds a PDF's headings, lists and tables, and takes off what is repeated on every page."""

import re
from collections import Counter
from itertools import groupby
from unicodedata import normalize

import pypdfium2

from orgbrief.pages.formats.document import Document, FormatError, describing
from orgbrief.pages.formats.layout import PAGE_BREAK
from orgbrief.pages.formats.pdf.lines import CELL_BREAK, Line, lines_of
from orgbrief.pages.formats.pdf.paragraphs import Paragraph, paragraphs_of
from orgbrief.pages.formats.pdf.properties import properties_of
from orgbrief.pages.formats.signatures import why_not
from orgbrief.pages.formats.typed_lists import TypedLists
from orgbrief.pages.page import Field
from orgbrief.pages.tree import TreeBuilder

MOST_PAGES = 3_000

_LIGATURES = {code: normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?0(?: ?(?:of|/) ?0)?[-– ]*")
_CONTENTS_LINE = re.compile(r"(?:\. ?){6}\s*\w{1,4}$")
_LONGEST_HEADING = 150
_LONGEST_BOLD_HEADING = 80
_DEEPEST_HEADING = 6
_LEAST_INDENT = 4


def read_pdf(data: bytes) -> Document:
    pdf = _opened(data)
    try:
        lines = [line for number, page in enumerate(pdf, 1) for line in lines_of(page, number)]
        properties = properties_of(pdf)
    except pypdfium2.PdfiumError:
        raise FormatError("it is damaged: one of its pages cannot be read") from None
    body, margins = _without_margins(lines, len(pdf))
    paragraphs = paragraphs_of(body)
    margins += [each.text for each in paragraphs if _may_be_a_banner(each)]
    pages_with_text = {line.page for line in body}
    return Document(
        _fields(paragraphs),
        describing(properties),
        unseen_properties=properties,
        margins=margins,
        pages_without_text=[
            number
            for number, page in enumerate(pdf, 1)
            if number not in pages_with_text and (not body or _has_a_picture(page))
        ],
    )


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    if b"%PDF-" not in data[:1024]:
        raise FormatError(why_not("a PDF", data))
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise FormatError("it is encrypted" if is_locked else "it is damaged: it cannot be opened") from None
    if len(pdf) > MOST_PAGES:
        raise FormatError(f"it has more pages than the limit of {MOST_PAGES:,}")
    return pdf


def _without_margins(lines: list[Line], page_count: int) -> tuple[list[Line], list[str]]:
    """The body's lines, and the text of the page headers, footers and watermarks."""

    def pattern(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text.lower()), round(line.baseline / 6)

    repeats = Counter(pattern(line) for line in lines if line.is_near_edge)
    body, margins = [], {}
    for line in lines:
        is_repeated = repeats[pattern(line)] >= max(min(page_count / 2, 4), 2)
        if line.is_slanted or (
            line.is_near_edge and (is_repeated or _PAGE_NUMBER.fullmatch(pattern(line)[0]))
        ):
            margins[pattern(line)[0]] = line.text
        elif not _CONTENTS_LINE.search(line.text[-40:]):
            body.append(line._replace(text=line.text.translate(_LIGATURES)))
    # A slanted word may come letter by letter.
    watermark = "".join(line.text for line in lines if line.is_slanted and line.page == lines[0].page)
    return body, [*margins.values(), watermark]


def _has_a_picture(page: pypdfium2.PdfPage) -> bool:
    return any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))


def _may_be_a_banner(paragraph: Paragraph) -> bool:
    """On the first page a header or footer cannot be told by its repeating."""
    line = paragraph.first
    return line.page == 1 and line.is_near_edge and not (paragraph.text[0].islower() or paragraph.lines[2:])


def _fields(paragraphs: list[Paragraph]) -> list[Field]:
    """Each block has its page's number for a line."""
    tree = TreeBuilder()
    lists = TypedLists(tree, _LEAST_INDENT)
    levels = _heading_levels(paragraphs)
    for is_row, neighbours in groupby(
        paragraphs, lambda paragraph: paragraph.is_row and paragraph not in levels
    ):
        run = list(neighbours)
        if is_row and len(run) > 1:
            lists.close()
            with tree.open_table():
                for row in run:
                    tree.row(row.cells_under(run[0]), row.first.page)
            continue
        for paragraph in run:
            first, text = paragraph.first, paragraph.text.replace(CELL_BREAK, " ")
            if paragraph in levels:
                lists.close()
                tree.heading(text, levels[paragraph], first.page)
            elif all(line.is_code for line in paragraph.lines) and PAGE_BREAK not in text:
                tree.code(text, first.page)
            else:
                lists.add(text, first.page, first.left, is_bold=all(line.is_bold for line in paragraph.lines))
    return tree.finish()


def _heading_levels(paragraphs: list[Paragraph]) -> dict[Paragraph, int]:
    """Headings are short, and larger than the usual type or bold. The larger, the higher."""
    characters: Counter[float] = Counter()
    for paragraph in paragraphs:
        characters[paragraph.first.size] += len(paragraph.text)
    usual = max(characters, key=characters.__getitem__, default=0)

    def is_heading(paragraph: Paragraph) -> bool:
        line, text = paragraph.first, paragraph.text
        if len(text) > _LONGEST_HEADING or text.count(CELL_BREAK) > 1 or not any(map(str.isalpha, text)):
            return False
        is_bold_line = line.is_bold and len(paragraph.lines) == 1 and len(text) <= _LONGEST_BOLD_HEADING
        is_name = text[0].isalnum() and not text.endswith((".", ":", "!", ",")) and not paragraph.is_row
        return line.size > 1.12 * usual or (line.size >= usual and is_bold_line and is_name)

    headings = [*filter(is_heading, paragraphs)]
    sizes = sorted({round(heading.first.size) for heading in headings}, reverse=True)
    return {each: min(sizes.index(round(each.first.size)) + 1, _DEEPEST_HEADING) for each in headings}
