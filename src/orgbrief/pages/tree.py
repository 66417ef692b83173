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
from orgbrief.pages.field_writer import DEEPEST
from orgbrief.pages.lead_ins import (
    announces,
    is_pseudo_heading,
    is_typed_item,
    is_warning,
    leads_items,
    may_introduce,
    opens_notice,
)
from orgbrief.pages.navigation import names_contents
from orgbrief.pages.nesting import Nesting
from orgbrief.pages.page import CODE, ITEM, LABEL, PARAGRAPH, ROW, TABLE_HEADER

__all__ = ["DEEPEST", "Container", "TreeBuilder"]

_BARE_PIPE = re.compile(r"(?<!\\)\|")


class TreeBuilder(Nesting):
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
            inner.numbered_list = None
            return
        elif is_typed_item(text):
            self._add(line, text, ITEM, self._introducer())
            return
        elif text[0] == "|" and self._blocks and self._blocks[-1].kind == ROW:  # after a stray empty line
            self._add(line, text, ROW, max(self._blocks[-1].parent, inner.governor))
            return
        else:
            parent = inner.announcer if follows_colon else self._governor_in(inner)
            inner.paragraph = place = self._add(line, text, PARAGRAPH, parent)
            if inner.is_empty_group and opens_notice(text):
                inner.governor = place
                inner.is_warning |= is_warning(text)
        inner.is_empty_group = False
        inner.announcer = place if announces(text) else NONE

    def code(self, text: str, line: int) -> None:
        if text.strip():
            self._add(line, text.rstrip(), CODE, self._warning_or_introducer())

    def row(
        self, cells: Sequence[str], line: int, *, is_header: bool | None = None, is_bold: bool = False
    ) -> None:
        """A row of the open table. Unless told, the first row that has text is its header."""
        cells = [_BARE_PIPE.sub(r"\\|", " ".join(cell.split())) for cell in cells]
        if not any(cells):
            return
        table, text = self._open[-1], f"| {' | '.join(cells)} |"
        is_lone_cell = len(cells) > 1 and set(cells[1:]) <= {"", cells[0]}
        stands_out = is_bold or is_header or (is_lone_cell and bool(cells[1]))
        if not table.has_rows:
            is_header = is_header is not False
        elif table.has_data or is_lone_cell:
            is_header = False
        table.has_rows = True
        if is_header:
            table.governor = self._add(line, text, TABLE_HEADER, table.governor)
            return
        table.has_data = True
        if not cells[0]:  # it means "as above"
            self._add(line, text, ROW, max(table.named_row, table.group_row, table.governor))
        elif stands_out or (is_lone_cell and len(cells) > 2 and not table.has_bold_groups):
            table.has_bold_groups |= stands_out
            table.group_row = self._add(line, text, ROW, table.governor)
        else:
            table.named_row = self._add(line, text, ROW, max(table.group_row, table.governor))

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
        """A horizontal rule: nothing before it introduces what comes after, but a line that has to."""
        inner = self._open[-1]
        if inner.announcer == NONE or inner.announcer < len(self._blocks) - 1:
            inner.start_afresh(inner.governor)

    def open_list(self, first_number: int | None = None) -> Container:
        """Bulleted, unless it has a first number."""
        outer, earlier = self._open[-1], self._open[-1].numbered_list
        self._forget_lead_in_of_code()
        follows_step = outer.after_list and outer.last_step == len(self._blocks) - 1
        outer.after_list = False  # a list that was only interrupted keeps its lead-in
        if earlier and earlier.next_number == first_number:
            governor = self._governor_after(earlier)
        elif follows_step and (first_number is None or announces(self._blocks[-1].text)):
            governor = outer.last_step  # the writer did not indent it enough
        else:
            governor = self._warning_or_introducer()
            outer.numbered_list = None
        container = self._push(governor)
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
        return self._push(self._warning_or_introducer())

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
        if group.governor == outer.announcer != NONE:
            group.lead_in = self._blocks[outer.announcer]
        return group

    def open_label(self, label: str, line: int) -> Container:
        """A tab, a warning, a term with its definition: `label` governs all that is in it."""
        container = self.open_group()
        self.name(container, label, line)
        return container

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

    def _governor_after(self, interrupted: Container) -> int:
        """Steps that go on from an earlier number keep their lead-in, which also governs what is between."""
        outer = self._open[-1]
        outer.numbered_list = None
        if interrupted.governor != NONE:
            self._adopt(interrupted.last_item + 1, interrupted.governor)
        introducer = self._introducer()
        if introducer <= interrupted.last_item:
            outer.paragraph = outer.announcer = NONE
            return interrupted.governor
        return introducer

    def _warning_or_introducer(self) -> int:
        """A warning right before a list, a table or code is about it."""
        introducer, warning = self._introducer(), self._open[-1].warning
        return warning if warning == len(self._blocks) - 1 != NONE else introducer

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
