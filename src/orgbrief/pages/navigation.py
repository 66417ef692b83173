"""Tells the lines that only lead around a site from those that say something."""

import re

from orgbrief.pages.code_spans import Code

_WAY_BACK = re.compile(
    r"[^\w←⬅«‹↑⬆]*+(?:[←⬅«‹↑⬆]|(?:go )?back\b(?: to\b|\W*$)|return to\b|(?:previous|next)(?: page)?\W*$"
    r"|edit (?:this page|on git))|home\s*+[>›»/|]",
    re.IGNORECASE,
)
_LONGEST_WAY_BACK = 120
_LINK = r"\[[^\[\]\n]{1,300}+\]\(#[^()\s]*+\)"
_CONTENTS_LINE = re.compile(
    rf"^[ \t]*+(?:(?:[-*+]|[\d.]++)[ \t]++)?(?:[*_ |·-]*+{_LINK})++[*_ ]*+$", re.MULTILINE
)


def is_way_back(linked_text: str) -> bool:
    """Whether a block that is all links is a breadcrumb, or says no more than "Back to the index"."""
    return len(linked_text) <= _LONGEST_WAY_BACK and bool(_WAY_BACK.match(linked_text))


def without_contents(markdown: str) -> str:
    """With an empty line for each line of a table of contents."""
    code = Code(markdown)

    def emptied(line: re.Match[str]) -> str:
        line_before = markdown[max(line.start() - 300, 0) : max(line.start() - 1, 0)].rpartition("\n")[2]
        continues_sentence = (
            line[0].lstrip().startswith("[") and line_before.strip() and line_before[0] != "#"
        )
        return line[0] if continues_sentence or line.end() - 1 in code else ""

    return _CONTENTS_LINE.sub(emptied, markdown)
