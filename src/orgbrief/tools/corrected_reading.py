"""Puts the corrections that override a part of a page above that part."""

from collections.abc import Sequence

from orgbrief.budget import size, size_of_lines, take_while_room
from orgbrief.corrections.active import Served, corrections_in
from orgbrief.corrections.correction import Correction
from orgbrief.library.view import View
from orgbrief.pages.page import Page
from orgbrief.quoting import as_text
from orgbrief.runtime.clock import today
from orgbrief.tools.answer import Answer
from orgbrief.tools.reading import excerpt

_ROOM_TO_NAME_THE_REST = 250


def corrected_excerpt(view: View, page: Page, section: str, line: int, offset: int, budget: int) -> Answer:
    path, corrections = page.card.path, corrections_in(view)
    answer = excerpt(page, today(), section, line, offset, budget)
    shown = answer.data
    leading = corrections.overriding(path, shown["first_line"], shown["last_line"])
    by_subject = corrections.leading([Served(path, shown["first_line"], shown["text"])])
    leading += [each for each in by_subject if each not in leading and each.path != path]
    if not leading:
        return answer
    notes = _notes(leading, budget // 2)
    answer = excerpt(page, today(), section, line, offset, budget - size_of_lines(notes))
    data = [{"path": each.path, "date": each.date, "text": each.text} for each in leading]
    return Answer(
        "\n".join([*notes, answer.text]),
        {"corrections": data} | answer.data,
        [*(correction.path for correction in leading), *answer.paths],
    )


def _notes(corrections: Sequence[Correction], room: int) -> list[str]:
    """Each whole. Where some do not fit, a last line says where to read them."""
    notes = [f"[{as_text(each.path)}:{each.line}] {each.label}\n{each.text}" for each in corrections]
    if size_of_lines(notes) <= room:
        return notes
    notes = take_while_room(notes, lambda note: size(note) + 1, room - _ROOM_TO_NAME_THE_REST)
    first, *others = corrections[len(notes) :]
    more = f" and {len(others)} more (a larger budget gives all)" if others else ""
    return [*notes, f"Correction of what follows, to be read first: {as_text(first.path)}{more}"]
