"""Keeps the fields, blocks and links of a page as it is built. `tree` decides what governs what."""

import re

from orgbrief.pages.container import NONE
from orgbrief.pages.page import LABEL, PARAGRAPH, ROW, TABLE_HEADER, Block, Field

DEEPEST = 24
"""A block has at most this many governors. What is nested deeper stands beside its parent."""

_WEB_ADDRESS = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)


class FieldWriter:
    def __init__(self, first_line: int) -> None:
        self._fields: list[Field] = []
        self._repeated = 0
        """How many of the field's first blocks are repeated from an earlier field."""
        self._new_links: dict[str, int] = {}
        self._new_addresses: dict[str, str] = {}
        self._new_anchors: list[str] = []
        self._heading_addresses: dict[str, str] = {}
        """A heading that is a link gives its address to the first block under it."""
        self._start_field("", 0, first_line)

    def link(self, target: str, line: int, words: str = "") -> None:
        """A link in the block or heading that is added next. A wiki link's target starts with WIKI_LINK."""
        self._new_links.setdefault(target, line)
        if _WEB_ADDRESS.match(target) and target.partition(":")[2].strip("/") not in words:
            self._new_addresses.setdefault(target, " ".join(words.split()))

    def anchor(self, name: str) -> None:
        """A name by which a link can point at the block or heading that is added next."""
        self._new_anchors.append(name)

    def finish(self) -> list[Field]:
        self._settle_links()
        self._end_field()
        opening = self._fields[0]
        leads_to_pages = any(not _WEB_ADDRESS.match(link) and link[:1] != "#" for link in opening.links)
        return self._fields if opening.blocks or leads_to_pages else self._fields[1:]

    def _add(self, line: int, text: str, kind: str, parent: int) -> int:
        if parent != NONE and self._depths[parent] >= DEEPEST:
            parent = self._blocks[parent].parent
        self._depths.append(0 if parent == NONE else self._depths[parent] + 1)
        if self._heading_addresses:
            self._new_addresses |= self._heading_addresses
            self._heading_addresses = {}
        self._blocks.append(Block(line, text, kind, parent, self._new_addresses))
        self._settle_links()
        return len(self._blocks) - 1

    def _adopt(self, start: int, governor: int) -> None:
        """Puts the blocks from `start` on under `governor`, where they are not under it already."""
        for place in range(start, len(self._blocks)):
            block = self._blocks[place]
            parent = max(block.parent, governor)
            if self._depths[parent] >= DEEPEST:
                parent = self._blocks[parent].parent
            self._blocks[place] = block._replace(parent=parent)
            self._depths[place] = self._depths[parent] + 1

    def _settle_links(self) -> None:
        """Gives the waiting links and anchors to the current field."""
        self._new_addresses = {}
        if self._new_links:
            for target, line in self._new_links.items():
                self._links.setdefault(target, line)
            self._new_links = {}
        if self._new_anchors:
            self._anchors += self._new_anchors
            self._new_anchors = []

    def _start_field(self, heading: str, level: int, line: int, is_resumed: bool = False) -> None:
        self._blocks: list[Block] = []
        self._depths: list[int] = []
        self._links: dict[str, int] = {}
        self._anchors: list[str] = []
        self._heading_addresses = {}
        self._fields.append(Field(heading, level, line, self._blocks, self._links, self._anchors, is_resumed))

    def _end_field(self) -> None:
        parents = {block.parent for block in self._blocks}
        for place, block in enumerate(self._blocks):
            if place in parents:
                if block.kind == LABEL and block.text[-1] not in ":：.?？!":
                    self._blocks[place] = block._replace(text=f"{block.text}:")
            elif block.kind in (LABEL, TABLE_HEADER):  # it governs nothing, so it is text like any other
                self._blocks[place] = block._replace(kind=PARAGRAPH if block.kind == LABEL else ROW)
        if len(self._blocks) <= self._repeated:
            self._blocks.clear()
        if (field := self._fields[-1]).is_resumed:
            if self._blocks:
                self._fields[-1] = field._replace(line=self._blocks[self._repeated].line)
            else:
                self._fields.pop()
                self._fields[-1] = self._fields[-1]._replace(
                    links={**field.links, **self._fields[-1].links},
                    anchors=[*self._fields[-1].anchors, *field.anchors],
                )
