"""A page's fields as the brief gives them, and which of them fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

from orgbrief.budget import SHORTEST_CUT, clip, least_size, share_fairly, size, take_while_room
from orgbrief.pages.order import FREE_CONTEXT
from orgbrief.pages.page import Card, Field, heading_trails

FieldsOf = Callable[[str], Sequence[Field]]

# A page's later fields join only while each value can be about a sentence long.
_SENTENCE = 160
_LABEL_BYTES = 100


class Value(NamedTuple):
    path: str
    number: int
    """Its place among the page's fields."""
    label: str
    text: str
    fields: int = 1
    is_cut: bool = False


def page_values(card: Card, fields_of: FieldsOf) -> Iterator[Value]:
    """The description, then each field that has text. The free context is one value, so it is kept as one."""
    values = _values(card, fields_of)
    if card.path.casefold() != FREE_CONTEXT:
        yield from values
    elif parts := [f"{value.label}: {value.text}" if value.label else value.text for value in values]:
        yield Value(card.path, 0, "", " ".join(parts), fields=len(parts))


def _values(card: Card, fields_of: FieldsOf) -> Iterator[Value]:
    number = 0
    if card.description:
        yield Value(card.path, number, "", card.description)
        number += 1
    fields = fields_of(card.path)
    for field, trail in zip(fields, heading_trails(fields), strict=True):
        if field.blocks:
            # A heading with no text of its own lives on in the labels of those under it.
            headings = [above.heading for above in trail if above is field or not above.blocks]
            label = " > ".join([heading for heading in headings if heading != card.title][-2:])
            yield Value(card.path, number, clip(label, _LABEL_BYTES), field.prose)
            number += 1


def fit(candidates: Iterable[Value], overhead: Callable[[Value], int], room: int) -> list[Value]:
    """As many candidates as `room` holds, in the order given, with their texts shared max-min fairly."""

    def take(values: Iterable[Value], later_floor: int) -> list[Value]:
        def cost(value: Value) -> int:
            return overhead(value) + least_size(value.text, later_floor if value.number else SHORTEST_CUT)

        return take_while_room(values, cost, room)

    first_try, second_try = tee(candidates)
    taken = take(first_try, _SENTENCE)
    spare = room - sum(overhead(value) + size(value.text) for value in taken)
    if spare > 0:  # all are whole, so one more may join, however short it has to be
        taken = take(second_try, SHORTEST_CUT)[: len(taken) + 1]
    texts = share_fairly([value.text for value in taken], room - sum(map(overhead, taken)))
    return [
        value._replace(text=text, is_cut=text != value.text) for value, text in zip(taken, texts, strict=True)
    ]
