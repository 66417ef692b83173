"""Required pages: each is whole in the brief, or else named as one to be read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from orgbrief.brief.frame import listed_within
from orgbrief.brief.names import title_worth
from orgbrief.brief.values import Value, ValuesOf
from orgbrief.budget import size_of_lines
from orgbrief.pages.page import Card, governors
from orgbrief.quoting import as_text

_NOT_WHOLE = "Required, but too long for this brief, so org_read them before you start: "


class Required(NamedTuple):
    lines: list[str]
    values: list[Value]
    whole: list[str]
    not_whole: list[str]


def required_pages(
    cards: Sequence[Card], marks_of: Callable[[Card], str], values_of: ValuesOf, room: int
) -> Required:
    """The pages that `room` holds whole, in the order given. One that is too long costs no other."""
    required = _taken(cards, marks_of, values_of, room)
    if not required.not_whole:
        return required
    # The line that names the others needs room too. It is sized for all, since more may now be left out.
    longest = listed_within(_NOT_WHOLE, [as_text(card.path) for card in cards], ", ", max(room // 3, 150))
    room_for_names = min(size_of_lines(longest), room)
    required = _taken(cards, marks_of, values_of, room - room_for_names)
    room -= size_of_lines(required.lines)
    required.lines.extend(listed_within(_NOT_WHOLE, [*map(as_text, required.not_whole)], ", ", room))
    return required


def _taken(
    cards: Sequence[Card], marks_of: Callable[[Card], str], values_of: ValuesOf, room: int
) -> Required:
    required = Required([], [], [], [])
    for card in cards:
        values = list(values_of(card))
        title = f" ({card.title})" if title_worth(card) else ""
        lines = [f"## Required: {as_text(card.path)}{title}{marks_of(card)}"]
        lines += [line for value in values for line in _lines_of(value)]
        if size_of_lines(lines) > room:
            required.not_whole.append(card.path)
            continue
        room -= size_of_lines(lines)
        required.lines.extend(lines)
        required.values.extend(values)
        required.whole.append(card.path)
    return required


def _lines_of(value: Value) -> list[str]:
    """A field with structure keeps its lines, since the indents in a list or in code carry meaning."""
    blocks = value.blocks
    if len(blocks) < 2 and not any(block.is_code for block in blocks):
        return [f"- {value.labelled}"]
    lines = [f"- {value.marked_label}:" if value.label else "-"]
    for place, block in enumerate(blocks):
        indent = "  " * (len(governors(blocks, place)) + 1)
        rows = ["```", *block.text.split("\n"), "```"] if block.is_code else [" ".join(block.text.split())]
        lines += [(indent + row).rstrip() for row in rows]
    return lines
