"""Breaks a run of table cells into rows, with each cell in its own column even where some span several."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

_MOST_COLUMNS = 200
_LONGEST_REPEATED_TEXT = 300


class Cell(NamedTuple):
    line: int
    text: str
    columns: int = 1
    rows: int = 1


def rows_of(cells: Iterable[Cell], width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A cell that spans rows is repeated in each, since a row is served alone."""
    width = min(width, _MOST_COLUMNS)
    from_above: dict[int, tuple[int, str]] = {}
    row: list[str] = []
    line = 0

    def fill_from_above() -> None:
        while len(row) in from_above:
            rows_left, text = from_above.pop(len(row))
            if rows_left > 1:
                from_above[len(row)] = rows_left - 1, text
            row.append(text)

    for cell in cells:
        if not row:
            line = cell.line
            fill_from_above()
        for text in [cell.text, *[""] * (min(cell.columns, width) - 1)]:
            if cell.rows > 1:
                from_above[len(row)] = cell.rows - 1, text[:_LONGEST_REPEATED_TEXT]
            row.append(text)
        fill_from_above()
        if len(row) >= width:
            yield line, row
            row = []
    if row:
        yield line, row
