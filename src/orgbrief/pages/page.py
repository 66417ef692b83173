"""What orgbrief knows about a page."""

from collections.abc import Sequence
from typing import NamedTuple

WIKI_LINK = "wiki:"


PARAGRAPH, ITEM, TABLE_HEADER, ROW, CODE, LABEL = "paragraph", "item", "header", "row", "code", "label"


class Block(NamedTuple):
    """The least that is ever served. It keeps the page's line breaks."""

    line: int
    text: str
    kind: str = PARAGRAPH
    """A label is the name of a tab, a warning or the like."""
    parent: int = -1
    """The place, among its field's blocks, of the earlier block that governs it; -1 for none.

    That is a list's lead-in, a parent item, a table's header, a label, or the line that introduces code.
    """

    @property
    def is_code(self) -> bool:
        return self.kind == CODE


class Field(NamedTuple):
    """A heading with the text under it. The text before the first heading has heading "" and level 0."""

    heading: str
    level: int
    line: int
    blocks: Sequence[Block]
    links: Sequence[str] = ()

    @property
    def prose(self) -> str:
        """The text on one line."""
        parts = (
            " ".join(f"`{line.strip()}`" for line in block.text.split("\n") if line.strip())
            if block.is_code
            else block.text
            for block in self.blocks
        )
        return " ".join(" ".join(parts).split())


class Card(NamedTuple):
    """What a listing needs of a page."""

    path: str
    title: str
    description: str
    """From the front matter, else from the notes, else empty."""
    opening: str
    field_count: int
    """Fields that have text, the description included."""
    status: str = ""
    stale_after: str = ""

    def marks(self, today: str) -> str:
        """What must be said wherever the page appears, such as " [draft]"."""
        marks = [self.status] if self.status else []
        if self.stale_after and self.stale_after < today:
            marks.append("stale")
        return "".join(f" [{mark}]" for mark in marks)


class Finding(NamedTuple):
    """Something about one file that its owner should know."""

    path: str
    kind: str
    """skipped, header, date, secret or notes."""
    message: str


class Page(NamedTuple):
    card: Card
    text: str
    """The whole file with secrets masked, line for line."""
    fields: Sequence[Field]
    header: dict[str, list[str]]
    findings: Sequence[Finding]


class Withheld(NamedTuple):
    path: str
    reason: str
    notice: str
    findings: Sequence[Finding]


def heading_key(heading: str) -> str:
    """The same for a heading and for its anchor."""
    return "".join(filter(str.isalnum, heading.casefold()))


def heading_trails(fields: Sequence[Field]) -> list[tuple[Field, ...]]:
    """For each field, the headed fields from the outermost above it down to itself."""
    trails: list[tuple[Field, ...]] = []
    trail: tuple[Field, ...] = ()
    for field in fields:
        trail = (*(above for above in trail if above.level < field.level), field) if field.level else ()
        trails.append(trail)
    return trails
