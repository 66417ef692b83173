"""Takes a page's comments out of its source. docutils finds them, but does not say where they were."""

import re
from itertools import islice

from docutils import nodes

_COMMENT_START = re.compile(r"(?<![^\s|])\.\.(?:\s+|$)")
_BARE_START = re.compile(r" *(?<![^\s|])\.\.$")
_WIDE_GAP_OR_BAR = re.compile(r"  |\|")
_MOST_COMMENTS_ON_A_LINE = 20


def without_comments(source: list[str], document: nodes.document) -> list[str]:
    comments: dict[str, set[tuple[str, ...]]] = {}
    for comment in document.findall(nodes.comment):
        if words := comment.astext().strip():
            text = tuple(line.strip() for line in words.split("\n"))
            comments.setdefault(_opening(text[0]), set()).add(text)
    lines, source = list(source), [line.expandtabs() for line in source]
    for place, line in enumerate(source if comments else ()):
        for start in islice(_COMMENT_START.finditer(line), _MOST_COMMENTS_ON_A_LINE):
            rest = line[start.end() :].strip()
            first = place if rest else place + 1
            alike = comments.get(_opening(rest or "".join(source[first : first + 1])), ())
            if any(_blank_out(lines, first, text) for text in sorted(alike, key=len, reverse=True)):
                lines[place] = _BARE_START.sub("", lines[place])
    return lines


def _opening(text: str) -> str:
    """A comment's first line, up to where the next cell of a table could start in the source."""
    return _WIDE_GAP_OR_BAR.split(text.strip(), maxsplit=1)[0].strip()


def _blank_out(lines: list[str], first: int, comment: tuple[str, ...]) -> bool:
    """Removes the comment if it stands here. In a table, other cells share its lines."""
    here = [line.expandtabs() for line in lines[first : first + len(comment)]]
    if len(here) < len(comment) or not all(text in line for text, line in zip(comment, here, strict=True)):
        return False
    lines[first : first + len(comment)] = [
        line.replace(text, "", 1).rstrip() for text, line in zip(comment, here, strict=True)
    ]
    return True
