"""Builds a page's fields and blocks, whatever its format, and works out which block governs which.

A reader calls these methods in the page's order. Lists, items, tables, quotes and labels are containers:
each `open_` method returns one, to be given to `close` or used in a `with` statement.

    tree = TreeBuilder()
    tree.heading("Rules", 1, line=1)
    tree.paragraph("Never do this:", line=3)
    with tree.open_list(), tree.open_item():
        tree.paragraph("Copy the database.", line=5)
    fields = tree.finish()
"""

import re
from collections.abc import Sequence

from orgbrief.pages.lead_ins import announces, is_pseudo_heading, may_introduce
from orgbrief.pages.page import CODE, ITEM, LABEL, PARAGRAPH, ROW, TABLE_HEADER, Block, Field

DEEPEST = 24
"""A block has at most this many governors. What is nested deeper stands beside its parent."""

_LONGEST_HEADING = 300
_WEB_ADDRESS = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)
_BARE_PIPE = re.compile(r"(?<!\\)\|")
_NONE = -1


class Container:
    """Something open that holds blocks. Its numbers are places among the current field's blocks."""

    def __init__(self, tree: "TreeBuilder", depth: int, governor: int) -> None:
        self._tree = tree
        self.depth = depth
        self.governor = governor
        """What governs all that is in it."""
        self.pseudo_heading = _NONE
        self.paragraph = _NONE
        """Its latest paragraph, while that may still introduce what comes next."""
        self.announcer = _NONE
        """The block just before, if it ends in a colon."""
        self.label: Block | None = None
        self.marker = ""
        """Of an item: the bullet or number, until its first paragraph has taken it."""
        self.next_number: int | None = None
        self.has_rows = False
        self.named_row = _NONE
        """Of a table: the latest row whose first cell is filled."""

    def __enter__(self) -> "Container":
        return self

    def __exit__(self, *_: object) -> None:
        self._tree.close(self)


class TreeBuilder:
    def __init__(self, first_line: int = 1) -> None:
        self._fields: list[Field] = []
        self._open = [Container(self, 0, _NONE)]
        self._labelled: list[Container] = []
        self._addresses: dict[str, str] = {}
        self._new_links: dict[str, int] = {}
        self._start_field("", 0, first_line)

    def heading(self, text: str, level: int, line: int) -> None:
        """Starts a field. The labels that are open govern its blocks too."""
        labels = [container.label for container in self._labelled]
        while (
            self._blocks
            and self._blocks[-1].kind == LABEL
            and self._blocks[-1].line in (label.line for label in labels if label)
        ):
            self._blocks.pop()
        self._end_field()
        self._start_field(" ".join(text.split())[:_LONGEST_HEADING], level, line)
        self._take_links()
        self._addresses = {}
        governor = _NONE
        del self._open[4 * DEEPEST :]
        for container in self._open:
            if container.label:
                governor = self._add(container.label.line, container.label.text, LABEL, governor)
            container.governor = governor
            container.pseudo_heading = container.paragraph = container.announcer = container.named_row = _NONE

    def paragraph(self, text: str, line: int, *, is_bold: bool = False) -> None:
        """The first paragraph in an item is the item. `is_bold` says that all of the text is bold."""
        if not (text := text.strip()):
            return
        inner = self._open[-1]
        if inner.marker:
            inner.governor = place = self._add(line, inner.marker + text, ITEM, inner.governor)
            inner.marker = ""
        elif is_bold and is_pseudo_heading(text):
            inner.pseudo_heading = self._add(line, text, LABEL, inner.governor)
            inner.paragraph = inner.announcer = _NONE
            return
        else:
            # Of two lines that end in colons, the second belongs to the first only if it follows at once.
            follows = inner.announcer == inner.paragraph == len(self._blocks) - 1 != _NONE
            parent = inner.announcer if follows else self._governor_in(inner)
            inner.paragraph = place = self._add(line, text, PARAGRAPH, parent)
        inner.announcer = place if announces(text) else _NONE

    def code(self, text: str, line: int) -> None:
        if text.strip():
            self._add(line, text.rstrip(), CODE, self._introducer())

    def row(self, cells: Sequence[str], line: int, *, is_header: bool | None = None) -> None:
        """A row of the open table. Unless told, the first row that has text is its header."""
        cells = [_BARE_PIPE.sub(r"\\|", " ".join(cell.split())) for cell in cells]
        if not any(cells):
            return
        table, text = self._open[-1], f"| {' | '.join(cells)} |"
        if is_header or (is_header is None and not table.has_rows):
            table.governor = self._add(line, text, TABLE_HEADER, table.governor)
            table.named_row = _NONE
        elif cells[0]:
            table.named_row = self._add(line, text, ROW, table.governor)
        else:  # an empty first cell means "as above"
            self._add(line, text, ROW, max(table.named_row, table.governor))
        table.has_rows = True

    def divide(self) -> None:
        """A horizontal rule: nothing before it introduces what comes after."""
        inner = self._open[-1]
        inner.pseudo_heading = inner.paragraph = inner.announcer = _NONE

    def link(self, target: str, line: int, words: str = "") -> None:
        """A link in the block or heading that is added next. A wiki link's target starts with WIKI_LINK."""
        self._new_links.setdefault(target, line)
        if _WEB_ADDRESS.match(target) and target.partition(":")[2].strip("/") not in words:
            self._addresses.setdefault(target, " ".join(words.split()))

    def anchor(self, name: str) -> None:
        """A name, other than its heading, by which a link can point into the current field."""
        self._anchors.append(name)

    def open_list(self, first_number: int | None = None) -> Container:
        """Bulleted, unless it has a first number."""
        outer = self._open[-1]
        if outer.announcer != outer.paragraph and not outer.marker:
            outer.announcer = _NONE  # the last item of one list does not introduce the next list
        container = self._push(self._introducer())
        container.next_number = first_number
        return container

    def open_item(self) -> Container:
        outer = self._open[-1]
        item = self._push(outer.governor)
        item.marker = "- "
        if outer.next_number is not None:
            item.marker = f"{outer.next_number}. "
            outer.next_number += 1
        return item

    def open_table(self) -> Container:
        return self._push(self._introducer())

    def open_group(self) -> Container:
        """A quotation, a set of tabs or the like: only a line that ends in a colon introduces it."""
        outer = self._open[-1]
        return self._push(max(outer.announcer, self._governor_in(outer)))

    def open_label(self, label: str, line: int) -> Container:
        """A tab, a warning, a term with its definition: `label` governs all that is in it."""
        container = self.open_group()
        self.name(container, label, line)
        return container

    def name(self, container: Container, label: str, line: int) -> None:
        """Gives an open group the label that was not known when it opened."""
        if label := " ".join(label.split()):
            container.governor = self._add(line, label, LABEL, container.governor)
            if len(self._labelled) < DEEPEST and not container.label:
                # It is repeated under each heading in the container, so it is kept short.
                container.label = Block(line, label[:_LONGEST_HEADING], LABEL)
                self._labelled.append(container)

    def is_open(self, container: Container) -> bool:
        return container.depth < len(self._open) and self._open[container.depth] is container

    def close(self, container: Container) -> None:
        """Closes it and all that is open inside it. To close it again does nothing."""
        if not self.is_open(container):
            return
        del self._open[container.depth :]
        while self._labelled and not self.is_open(self._labelled[-1]):
            self._labelled.pop()
        # An item that ends in a colon introduces the code or table that follows its list.
        last = len(self._blocks) - 1
        if container.announcer == last != _NONE and self._blocks[last].kind == ITEM:
            self._open[-1].announcer = last
        elif self._open[-1].announcer != self._open[-1].paragraph:
            self._open[-1].announcer = _NONE

    def finish(self) -> list[Field]:
        self._take_links()
        self._end_field()
        return [field for field in self._fields if field.level or field.blocks]

    def _governor_in(self, container: Container) -> int:
        return max(container.pseudo_heading, container.governor)

    def _introducer(self) -> int:
        """What governs a list, a table or code that starts here."""
        inner = self._open[-1]
        if inner.announcer != _NONE:
            return inner.announcer
        if inner.paragraph != _NONE and may_introduce(self._blocks[inner.paragraph].text):
            return inner.paragraph
        return self._governor_in(inner)

    def _push(self, governor: int) -> Container:
        self._open.append(Container(self, len(self._open), governor))
        return self._open[-1]

    def _add(self, line: int, text: str, kind: str, parent: int) -> int:
        if parent != _NONE and self._depths[parent] >= DEEPEST:
            parent = self._blocks[parent].parent
        self._depths.append(0 if parent == _NONE else self._depths[parent] + 1)
        self._blocks.append(Block(line, text, kind, parent, self._addresses))
        self._addresses = {}
        self._take_links()
        return len(self._blocks) - 1

    def _take_links(self) -> None:
        if self._new_links:
            for target, line in self._new_links.items():
                self._links.setdefault(target, line)
            self._new_links = {}

    def _start_field(self, heading: str, level: int, line: int) -> None:
        self._blocks: list[Block] = []
        self._depths: list[int] = []
        self._links: dict[str, int] = {}
        self._anchors: list[str] = []
        self._fields.append(Field(heading, level, line, self._blocks, self._links))

    def _end_field(self) -> None:
        """A label or header that governs nothing is text like any other."""
        parents = {block.parent for block in self._blocks}
        for place, block in enumerate(self._blocks):
            if block.kind in (LABEL, TABLE_HEADER) and place not in parents:
                self._blocks[place] = block._replace(kind=PARAGRAPH if block.kind == LABEL else ROW)
