"""Finds the decision records that a query names by their number, as in "ADR-0018"."""

import re

from orgbrief.search.index.store import Store

_NUMBERED = re.compile(
    r"(?:\b([^\W\d_]{2,12})(?:[ _-]|\s*(?:#|no\.?|number)\s*)?|(?<![\w.:/-]))(\d{1,5})\b(?![.:/-]\d)", re.I
)
_WORDS_FOR_A_RECORD = ("adr", "adrs", "madr", "rfc", "rfd", "decision", "record")
_MOST_NUMBERS = 5


def named_pages(store: Store, query: str) -> list[int]:
    """A bare number names a record only where it is padded with zeros, or is the whole query."""
    named = []
    for kind, digits in _NUMBERED.findall(query)[:_MOST_NUMBERS]:
        kind = kind.casefold()
        is_sure = (
            kind in _WORDS_FOR_A_RECORD
            or (digits[0] == "0" and len(digits) > 2)
            or query.strip("# ") == digits
        )
        records = store.records(int(digits))
        # Where there is both an RFC 7 and an ADR 7, the page's path or title tells which is meant.
        of_that_kind = [page for page, about in records if kind and f" {kind} " in about]
        if is_sure:
            named += of_that_kind or [page for page, _ in records]
        elif kind.upper() in query:
            named += of_that_kind
    return named
