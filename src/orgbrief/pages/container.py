"""What the tree builder remembers of a list, item, table or label while it is open."""

from collections.abc import Callable

from orgbrief.pages.page import Block, Field

NONE = -1
"""In place of a block's place, where there is no such block."""


class Container:
    """Its numbers are places among the current field's blocks."""

    label: Block | None = None
    lead_in: Block | None = None
    """Of a group: the line that announces it. Both are repeated under each heading in it."""
    field_outside: Field | None = None
    """The field in which it opened, once a heading has come within it."""
    is_warning = False
    notice = NONE
    """The latest warning, or quoted line that ends in a colon, that has closed in it."""
    numbered_list: "Container | None" = None
    bulleted_list: "Container | None" = None
    """The latest of each that has closed in it. It may go on after an interruption."""
    waiting_lead_in = NONE
    """A paragraph whose list or table has not come yet."""
    pseudo_heading = NONE
    above_pseudo_headings = NONE
    """The line that ends in a colon right before the first of them."""
    paragraph = NONE
    """Its latest paragraph, while that may still introduce what comes next."""
    announcer = NONE
    """That paragraph or item, if it ends in a colon."""
    after_list = False
    """Whether a list has come since that paragraph."""
    has_groups = False
    """Whether a tab, quotation or the like has. Further ones then share its lead-in."""
    last_step = NONE
    """The last item of the list, if it may introduce something."""

    is_list = False
    next_number: int | None = None
    last_item = NONE
    leading_item = NONE
    marker = ""
    """Of an item: its bullet or number, until its first paragraph has taken that."""
    is_group = False
    first_place = NONE
    is_empty_group = False
    has_rows = False
    has_data = False
    has_bold_groups = False
    group_row = NONE
    """Of a table: the latest row that names the rows after it."""
    named_row = NONE
    """Of a table: the latest row whose first cell is filled."""

    def __init__(self, depth: int, governor: int, close: Callable[["Container"], None]) -> None:
        self.depth = depth
        self.governor = governor
        """What governs all that is in it."""
        self._close = close

    def start_afresh(self, governor: int) -> None:
        self.governor = governor
        self.pseudo_heading = self.above_pseudo_headings = NONE
        self.paragraph = self.announcer = self.named_row = self.last_item = self.leading_item = NONE
        self.notice = self.waiting_lead_in = self.group_row = NONE
        self.numbered_list = self.bulleted_list = None
        self.after_list = False

    def __enter__(self) -> "Container":
        return self

    def __exit__(self, *_: object) -> None:
        self._close(self)
