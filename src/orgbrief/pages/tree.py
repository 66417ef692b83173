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

from orgbrief.pages.container import NONE, Container
from orgbrief.pages.field_writer import DEEPEST, FieldWriter
from orgbrief.pages.lead_ins import (
    announces,
    is_pseudo_heading,
    is_typed_item,
    leads_items,
    may_introduce,
    opens_warning,
)
from orgbrief.pages.navigation import names_contents
from orgbrief.pages.page import CODE, ITEM, LABEL, PARAGRAPH, ROW, TABLE_HEADER, Block
from orgbrief.pages.repeats import Allowance

__all__ = ["DEEPEST", "Container", "TreeBuilder"]

_MOST_OPEN = 4 * DEEPEST
_LONGEST_HEADING = 300
_BARE_PIPE = re.compile(r"(?<!\\)\|")


class TreeBuilder(FieldWriter):
    def __init__(self, first_line: int = 1) -> None:
        super().__init__(first_line)
        self._open = [Container(0, NONE, self.close)]
        self._labelled: list[Container] = []
        self._announcers: list[tuple[int, Block]] = []
        """Lines that end in a colon right before subheadings, each with its own field's level."""
        self._repeats = Allowance()

    def heading(self, text: str, level: int, line: int) -> None:
        """Starts a field. What governs the heading is repeated in it, to govern its blocks."""
        if self._blocks[self._repeated :] and self._open[-1].announcer == len(self._blocks) - 1:
            self._announcers.append((self._fields[-1].level, self._blocks[-1]))
        self._announcers = [(above, block) for above, block in self._announcers if 0 < above < level]
        for container in reversed(self._labelled):
            if self._blocks and container.governor == len(self._blocks) - 1:
                self._blocks.pop()
        self._end_field()
        self._start_field(" ".join(text.split())[:_LONGEST_HEADING], level, line)
        self._settle_links()
        governor = NONE
        for _, block in self._announcers:
            if self._repeats.covers(ending := _ending(block.text)):
                governor = self._add(block.line, ending, PARAGRAPH, governor)
        if len(self._open) > _MOST_OPEN:
            self.close(self._open[_MOST_OPEN])
        for container in self._open:
            if container.label and self._repeats.covers(container.label.text):
                governor = self._add(container.label.line, container.label.text, LABEL, governor)
            container.start_afresh(governor)
        self._repeated = len(self._blocks)

    def paragraph(self, text: str, line: int, *, is_bold: bool = False) -> None:
        """The first paragraph in an item is the item. `is_bold` says that all of the text is bold."""
        if not (text := text.strip()):
            return
        inner = self._open[-1]
        follows_colon = inner.announcer == inner.paragraph == len(self._blocks) - 1 != NONE
        inner.after_list = inner.has_groups = False
        if inner.marker:
            place = self._item(inner, text, line)
        elif is_bold and is_pseudo_heading(text):
            if follows_colon:
                inner.above_pseudo_headings = inner.announcer
            inner.pseudo_heading = self._add(
                line, text, LABEL, max(inner.above_pseudo_headings, inner.governor)
            )
            inner.paragraph = inner.announcer = NONE
            return
        elif is_typed_item(text):
            self._add(line, text, ITEM, self._introducer())
            return
        else:
            parent = inner.announcer if follows_colon else self._governor_in(inner)
            inner.paragraph = place = self._add(line, text, PARAGRAPH, parent)
            if inner.is_empty_group and opens_warning(text):
                inner.governor = place
        inner.is_empty_group = False
        inner.announcer = place if announces(text) else NONE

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
            table.named_row = NONE
        elif cells[0]:
            table.named_row = self._add(line, text, ROW, table.governor)
        else:  # an empty first cell means "as above"
            self._add(line, text, ROW, max(table.named_row, table.governor))
        table.has_rows = True

    def skip(self) -> None:
        """In place of a block that is left out: its links count, and their addresses go to no other block."""
        self._settle_links()
        for container in self._open[-3:]:  # an item, its list, and what holds that
            container.announcer = NONE  # "Contents:" has had what it announced

    def may_be_contents(self) -> bool:
        """Whether links into the page would here be a table of contents, and not the items of a statement."""
        inner, field = self._open[-1], self._fields[-1]
        if not inner.marker:
            return True
        lead_in = self._blocks[inner.governor] if inner.governor != NONE else None
        if lead_in and (lead_in.kind != PARAGRAPH or announces(lead_in.text)):
            return names_contents(lead_in.text)
        return field.level <= 1 or len(self._fields) == 2 or names_contents(field.heading)

    def divide(self) -> None:
        """A horizontal rule: nothing before it introduces what comes after."""
        self._open[-1].start_afresh(self._open[-1].governor)

    def open_list(self, first_number: int | None = None) -> Container:
        """Bulleted, unless it has a first number."""
        self._forget_lead_in_of_code()
        self._open[-1].after_list = False  # a list that was only interrupted keeps its lead-in
        container = self._push(self._introducer())
        container.is_list = True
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
        self._forget_lead_in_of_code()
        return self._push(self._introducer())

    def open_group(self) -> Container:
        """A quotation, a set of tabs or the like: only a line that ends in a colon introduces it."""
        outer = self._open[-1]
        last_kind = self._blocks[-1].kind if self._blocks else ""
        follows_example = last_kind in (CODE, ROW) and not outer.after_list and not outer.has_groups
        if outer.announcer == NONE or follows_example:
            outer.paragraph = outer.announcer = NONE
        outer.has_groups = True
        group = self._push(self._introducer())
        group.is_empty_group = True
        return group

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
        if container.is_list and container.last_item != NONE:
            # Code after a step belongs to it, though the writer did not indent it.
            is_step = container.next_number is not None or announces(self._blocks[container.last_item].text)
            self._open[-1].after_list = True
            self._open[-1].last_step = container.last_item if is_step else NONE

    def _item(self, item: Container, text: str, line: int) -> int:
        """An item such as "Never:" that has nothing under it speaks for the items after it."""
        items = self._open[-2]
        if leads_items(text):
            items.leading_item = NONE
        elif items.last_item == len(self._blocks) - 1 != NONE and leads_items(self._blocks[-1].text):
            items.leading_item = items.last_item
        parent = max(items.leading_item, item.governor)
        item.governor = items.last_item = self._add(line, item.marker + text, ITEM, parent)
        item.marker = ""
        return item.governor

    def _forget_lead_in_of_code(self) -> None:
        """What introduced an example, such as "Bad:", does not speak for a list or table after it."""
        outer = self._open[-1]
        if self._blocks and self._blocks[-1].kind == CODE and not outer.after_list:
            outer.paragraph = outer.announcer = NONE

    def _governor_in(self, container: Container) -> int:
        return max(container.pseudo_heading, container.governor)

    def _introducer(self) -> int:
        """What governs a list, a table or code that starts here."""
        inner = self._open[-1]
        if inner.after_list:
            if inner.last_step != NONE:
                return inner.last_step
            inner.paragraph = inner.announcer = NONE
        if inner.announcer != NONE:
            return inner.announcer
        if inner.paragraph != NONE and may_introduce(self._blocks[inner.paragraph].text):
            return inner.paragraph
        return self._governor_in(inner)

    def _push(self, governor: int) -> Container:
        self._open.append(Container(len(self._open), governor, self.close))
        return self._open[-1]


def _ending(text: str) -> str:
    if len(text) <= _LONGEST_HEADING:
        return text
    return f"… {text[-_LONGEST_HEADING:].split(maxsplit=1)[-1]}"
