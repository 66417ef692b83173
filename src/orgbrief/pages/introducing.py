"""Decides what governs a list, a table or code, from what has come before it in its container."""

from orgbrief.pages.container import NONE, Container
from orgbrief.pages.lead_ins import announces, may_introduce
from orgbrief.pages.nesting import Nesting
from orgbrief.pages.page import CODE

_MOST_BLOCKS_BETWEEN = 4


class Introducing(Nesting):
    def _governor_of_list(self, first_number: int | None) -> int:
        outer = self._open[-1]
        earlier = outer.bulleted_list if first_number is None else outer.numbered_list
        last = len(self._blocks) - 1
        follows_step = outer.after_list and outer.last_step == last
        follows_note = outer.after_list and outer.has_groups and not announces(self._blocks[last].text)
        self._forget_lead_in_of_code()
        outer.after_list = False  # a list that was only interrupted keeps its lead-in
        if earlier and earlier.next_number == first_number and (first_number is not None or follows_note):
            return self._governor_after(earlier)
        if follows_step and (first_number is None or announces(self._blocks[last].text)):
            return outer.last_step  # the writer did not indent it enough
        outer.numbered_list = None
        return self._governor_of_whole()

    def _governor_after(self, interrupted: Container) -> int:
        """A list that goes on keeps its lead-in, which also governs what is between."""
        outer = self._open[-1]
        outer.numbered_list = outer.bulleted_list = None
        outer.waiting_lead_in = NONE
        if interrupted.governor != NONE:
            self._adopt(interrupted.last_item + 1, interrupted.governor)
        introducer = self._introducer()
        if introducer <= interrupted.last_item:
            outer.paragraph = outer.announcer = NONE
            return interrupted.governor
        return introducer

    def _governor_of_whole(self) -> int:
        """Of a list or table. Its lead-in may be a few notes back, and then governs those too."""
        outer = self._open[-1]
        lead_in, governor = outer.waiting_lead_in, self._notice_or_introducer()
        outer.waiting_lead_in = NONE
        if lead_in == NONE or len(self._blocks) - lead_in - 1 > _MOST_BLOCKS_BETWEEN:
            return governor
        self._adopt(lead_in + 1, lead_in)
        if governor < lead_in:
            outer.paragraph = lead_in
        return max(governor, lead_in)

    def _notice_or_introducer(self) -> int:
        """A warning right before a list, a table or code is about it."""
        introducer, notice = self._introducer(), self._open[-1].notice
        return notice if notice == len(self._blocks) - 1 != NONE else introducer

    def _introducer(self) -> int:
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

    def _forget_lead_in_of_code(self) -> None:
        """What introduced an example, such as "Bad:", does not speak for a list or table after it."""
        outer = self._open[-1]
        if self._blocks and self._blocks[-1].kind == CODE and not outer.after_list:
            outer.paragraph = outer.announcer = outer.waiting_lead_in = NONE

    def _governor_in(self, container: Container) -> int:
        return max(container.pseudo_heading, container.governor)
