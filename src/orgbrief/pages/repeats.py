"""Bounds the text that a page's blocks repeat, so that no page can grow to many times its size."""

_MOST_CHARACTERS = 2_000_000


class Allowance:
    """For one kind of repeat on one page: labels under headings, footnotes, or cells that span."""

    def __init__(self) -> None:
        self._left = _MOST_CHARACTERS

    def covers(self, text: str) -> bool:
        self._left -= len(text) + 1
        return self._left >= 0
