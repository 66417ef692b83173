"""Finds where an AsciiDoc block ends, among the lines that are still to be read."""

from collections import deque

from orgbrief.pages.formats.asciidoc import syntax
from orgbrief.pages.formats.asciidoc.lines import Line

Lines = deque[Line]


def take_delimited(lines: Lines, fence: str) -> list[Line]:
    """Takes a block from its opening fence to its closing one, and returns what is between them."""
    lines.popleft()
    inside = []
    while lines and (line := lines.popleft()).text != fence:
        inside.append(line)
    return inside


def take_paragraph(lines: Lines, in_list: bool) -> list[Line]:
    taken = [lines.popleft()]
    while lines and not ends_paragraph(lines[0].text, in_list):
        taken.append(lines.popleft())
    return taken


def ends_paragraph(text: str, in_list: bool) -> bool:
    if not text or syntax.closing_fence(text) or syntax.BLOCK_ATTRIBUTES.fullmatch(text):
        return True
    return text.startswith("include::") or (in_list and (text == "+" or bool(syntax.list_item(text))))


def next_item(lines: Lines) -> syntax.Item | None:
    """Skips blank lines, and returns the item that starts there, if one does."""
    while lines and not lines[0].text:
        lines.popleft()
    return syntax.list_item(lines[0].text) if lines and not syntax.RULE.fullmatch(lines[0].text) else None


def belongs_to_item(lines: Lines, markers: tuple[str, ...]) -> bool:
    """Whether the next block is attached with a plus, is indented, or is a list within the item."""
    is_adjacent = bool(lines and lines[0].text)
    if item := next_item(lines):
        return item.marker not in markers
    if not lines:
        return False
    text = lines[0].text
    if is_adjacent and syntax.BLOCK_ATTRIBUTES.fullmatch(text) and len(lines) > 1:
        return bool((item := syntax.list_item(lines[1].text)) and item.marker not in markers)
    return text == "+" or text[0].isspace()
