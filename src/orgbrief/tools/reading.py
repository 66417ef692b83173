"""A page, one of its sections, or the lines around one, within a budget."""

from collections.abc import Sequence
from itertools import accumulate

from orgbrief.budget import clip, size, take_while_room
from orgbrief.errors import RefusedError
from orgbrief.pages.page import Field, Page, heading_key
from orgbrief.quoting import as_text
from orgbrief.tools.answer import Answer

_LINES_BEFORE, _LINES_AFTER = 10, 20


def excerpt(
    page: Page, today: str, section: str | None, line: int | None, offset: int, budget: int
) -> Answer:
    text, path = page.text, page.card.path
    starts = [0, *accumulate(len(row) + 1 for row in text.removesuffix("\n").split("\n"))]
    line_count = len(starts) - 1
    start, end = 0, len(text)
    if section:
        first, after = _section_lines(page, section, line_count)
        start, end = starts[first - 1], starts[after - 1]
    elif line:
        if line > line_count:
            raise RefusedError("missing", f"{as_text(path)} has only {line_count} lines.")
        # What comes before must leave room for the line itself.
        before = starts[max(line - 1 - _LINES_BEFORE, 0) : line]
        start = next(place for place in before if size(text[place : before[-1]]) <= budget // 4)
        end = starts[min(line + _LINES_AFTER, line_count)]
    if offset and offset >= min(end, len(text)):
        raise RefusedError("missing", f"There is nothing at offset {offset}.")
    start = max(start, offset)

    def heading(first: int, last: int) -> str:
        name = clip(as_text(path), budget // 4) + page.card.marks(today)
        return f"{name} (lines {first}-{last} of {line_count})"

    room = budget - size(heading(line_count, line_count)) - 2
    body, ending = text[start:end], ""
    if is_cut := size(body) > room:
        outline = _outline(page.fields, budget // 5)
        body = _whole_lines(body, room - size(_go_on(len(text), outline)))
        ending = _go_on(start + len(body), outline)
    first = text.count("\n", 0, start) + 1
    last = first + body.removesuffix("\n").count("\n")
    data = {"path": path, "title": page.card.title, "marks": page.card.marks(today).strip(), "text": body}
    data_lines = {
        "first_line": first,
        "last_line": last,
        "next_offset": start + len(body) if is_cut else None,
    }
    return Answer(f"{heading(first, last)}\n{body.removesuffix(chr(10))}{ending}", data | data_lines, [path])


def _section_lines(page: Page, wanted: str, line_count: int) -> tuple[int, int]:
    """The section's first line, and the line after it and its subsections."""
    headed = [field for field in page.fields if field.level]
    matches = [field for field in headed if field.heading == wanted]
    matches = matches or [field for field in headed if heading_key(field.heading) == heading_key(wanted)]
    matches = matches or [field for field in headed if heading_key(wanted) in heading_key(field.heading)]
    if not matches:
        raise RefusedError("missing", f"There is no such section. {_outline(page.fields, 1500)}".strip())
    found = matches[0]
    later = (field.line for field in headed if field.line > found.line and field.level <= found.level)
    return found.line, next(later, line_count + 1)


def _whole_lines(text: str, room: int) -> str:
    kept = text[:room].encode()[:room].decode(errors="ignore")
    lines = kept[: kept.rfind("\n") + 1]
    return lines if len(lines) > len(kept) // 2 else kept


def _go_on(offset: int, outline: str) -> str:
    return f"\n[Cut. Go on with offset={offset}, or ask for a section or line. {outline}".rstrip() + "]"


def _outline(fields: Sequence[Field], room: int) -> str:
    """The headings with their lines. Where they do not all fit, the higher levels go first."""

    def entry(field: Field) -> str:
        return f"{'#' * field.level} {clip(field.heading, 80)} ({field.line})"

    headed = sorted((field for field in fields if field.level), key=lambda field: field.level)
    kept = take_while_room(headed, lambda field: size(entry(field)) + 2, room)
    entries = [entry(field) for field in sorted(kept, key=lambda field: field.line)]
    entries += [f"+{len(headed) - len(kept)} more"] * (len(kept) < len(headed))
    return f"Outline (line): {'; '.join(entries)}" if entries else ""
