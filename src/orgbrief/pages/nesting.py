"""Keeps the open containers of a page as it is built, and carries what governs them across its headings."""

from orgbrief.pages.container import NONE, Container
from orgbrief.pages.field_writer import DEEPEST, FieldWriter
from orgbrief.pages.lead_ins import announces, is_warning, retires_section
from orgbrief.pages.page import LABEL, PARAGRAPH, Block
from orgbrief.pages.repeats import Allowance

_MOST_OPEN = 4 * DEEPEST
_LONGEST_REPEAT = 300


class Nesting(FieldWriter):
    def __init__(self, first_line: int = 1) -> None:
        super().__init__(first_line)
        self._open = [Container(0, NONE, self.close)]
        self._labelled: list[Container] = []
        self._over_subsections: list[tuple[int, Block]] = []
        """Blocks that speak for the subsections of their field, each with that field's level."""
        self._repeats = Allowance()

    def heading(self, text: str, level: int, line: int) -> None:
        """Starts a field. What governs the heading is repeated in it, to govern its blocks."""
        field = self._fields[-1]
        if self._blocks[self._repeated :] and self._open[-1].announcer == len(self._blocks) - 1:
            self._over_subsections.append((field.level, self._blocks[-1]))
        for container in reversed(self._labelled):
            if self._blocks and container.governor == len(self._blocks) - 1:
                self._blocks.pop()
            if level > 1 or field.level:  # a box around the page's title does not end the page
                container.field_outside = container.field_outside or field
        del self._open[_MOST_OPEN:]
        self._forget_closed_labels()
        addresses = self._new_addresses
        self._next_field(" ".join(text.split())[:_LONGEST_REPEAT], level, line)
        self._heading_addresses = addresses

    def name(self, container: Container, label: str, line: int) -> None:
        """Gives an open group the label that was not known when it opened."""
        if label := " ".join(label.split()):
            container.governor = self._add(line, label, LABEL, container.governor)
            container.is_warning = is_warning(label)
            if len(self._labelled) < DEEPEST and not container.label:
                container.label = Block(line, label[:_LONGEST_REPEAT], LABEL)
                self._labelled.append(container)

    def is_open(self, container: Container) -> bool:
        return container.depth < len(self._open) and self._open[container.depth] is container

    def close(self, container: Container) -> None:
        """Closes it and all that is open inside it. To close it again does nothing."""
        if not self.is_open(container):
            return
        del self._open[container.depth :]
        outer = self._open[-1]
        if container.is_list and container.last_item != NONE:
            # Code after a step belongs to it, though the writer did not indent it.
            is_step = container.next_number is not None or announces(self._blocks[container.last_item].text)
            outer.after_list = True
            outer.last_step = container.last_item if is_step else NONE
            outer.has_groups = False
            outer.bulleted_list = container if container.next_number is None else None
            if container.next_number is not None:
                outer.numbered_list = container
        elif container.is_group and self._is_about_what_follows(container):
            outer.notice = len(self._blocks) - 1
        if self._labelled:
            self._leave_headings(self._forget_closed_labels())

    def _is_about_what_follows(self, group: Container) -> bool:
        """Whether it is one short paragraph, and is a warning or ends in a colon."""
        last = len(self._blocks) - 1
        if (
            last < group.first_place
            or last - group.first_place > 1
            or not _is_short_paragraph(self._blocks[last])
        ):
            return False
        return group.is_warning or announces(self._blocks[last].text)

    def _forget_closed_labels(self) -> list[Container]:
        """Returns their containers, the outermost first."""
        closed: list[Container] = []
        while self._labelled and not self.is_open(self._labelled[-1]):
            closed.insert(0, self._labelled.pop())
        return closed

    def _leave_headings(self, closed: list[Container]) -> None:
        """A heading within a tab or box ends with it, unless the box holds nothing after the heading."""
        outside = next((container.field_outside for container in closed if container.field_outside), None)
        if outside and (self._blocks[self._repeated :] or self._fields[-1].is_resumed):
            self._next_field(outside.heading, outside.level, self._fields[-1].line, is_resumed=True)

    def _next_field(self, heading: str, level: int, line: int, *, is_resumed: bool = False) -> None:
        self._end_field()
        self._over_subsections = [
            (above, block) for above, block in self._over_subsections if 0 < above < level
        ]
        self._start_field(heading, level, line, is_resumed)
        self._settle_links()
        governor = NONE
        for _, block in self._over_subsections:
            governor = self._repeat(block, governor)
        for container in self._open:
            for above in (container.lead_in, container.label):
                if above and all(above != block for _, block in self._over_subsections):
                    governor = self._repeat(above, governor)
            container.start_afresh(governor)
            container.is_group = False  # one with a heading is about what it holds
        self._repeated = len(self._blocks)

    def _repeat(self, block: Block, governor: int) -> int:
        """Returns what governs from here on."""
        text = block.text
        if len(text) > _LONGEST_REPEAT:
            text = f"… {text[-_LONGEST_REPEAT:].split(maxsplit=1)[-1]}"
        if not self._repeats.covers(text):
            return governor
        return self._add(block.line, text, LABEL if block.kind == LABEL else PARAGRAPH, governor)

    def _end_field(self) -> None:
        """A warning that opens a section, or word that the section is out of use, speaks for all of it."""
        field, first = self._fields[-1], self._repeated
        label = (
            self._blocks[first].text
            if first < len(self._blocks) and self._blocks[first].kind == LABEL
            else ""
        )
        place = first + 1 if label else first
        if (
            field.level > 1
            and place < len(self._blocks)
            and _is_short_paragraph(notice := self._blocks[place])
        ):
            is_retired = retires_section(notice.text) and not field.is_resumed
            has_title = " " in label  # such as "Never", which must not seem to be said of the rest
            if is_retired or (is_warning(label or notice.text) and not has_title):
                self._adopt(place + 1, place)
            if is_retired:
                self._over_subsections.append((field.level, notice))
        super()._end_field()

    def _push(self, governor: int) -> Container:
        self._open.append(Container(len(self._open), governor, self.close))
        return self._open[-1]


def _is_short_paragraph(block: Block) -> bool:
    return block.kind == PARAGRAPH and len(block.text) <= _LONGEST_REPEAT
