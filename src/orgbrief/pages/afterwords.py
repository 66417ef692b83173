"""Finds the short paragraphs that judge the list, table or code before them, as a lead-in would."""

import re
from collections.abc import Sequence

from orgbrief.pages.page import CODE, ITEM, PARAGRAPH, ROW, TABLE_HEADER, Block

_LONGEST = 240
_POINTS_BACK = re.compile(
    r"\W*+(?:(?:all|none|any|each|neither|both) of (?:these|those|them|this)\b"
    r"|these (?:\w++ ){0,2}(?:are|must|may)\b"
    r"|(?:never|do not|don['’]t|only) \w++ (?:any of )?(?:this|these|that|those|it|them)\b|table: )"
    r"|[^.!?]{0,80}(?<!\bsee)(?<!\bas) above\b",
    re.IGNORECASE,
)


def afterwords(blocks: Sequence[Block]) -> dict[int, int]:
    """For each block that one speaks of, the place of a paragraph such as "All of the above are banned"."""
    found: dict[int, int] = {}
    run: set[int] = set()
    """The lists, tables and code since the last paragraph, with all that is in them."""
    for place, block in enumerate(blocks):
        if block.kind in (ITEM, ROW, TABLE_HEADER, CODE) or block.parent in run:
            run.add(place)
        elif run:
            if block.kind == PARAGRAPH and len(block.text) <= _LONGEST and _POINTS_BACK.match(block.text):
                found |= dict.fromkeys(run, place)
            run = set()
    return found
