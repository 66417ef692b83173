"""Takes a page's comments out of its source. docutils finds them, but does not say where they were."""

import re

from docutils import nodes

_COMMENT_START = re.compile(r"(?<![^\s|])\.\.(?: +|$)")


def without_comments(source: list[str], document: nodes.document) -> list[str]:
    comments: dict[str, set[tuple[str, ...]]] = {}
    for comment in document.findall(nodes.comment):
        if text := tuple(line.strip() for line in comment.astext().strip().split("\n")):
            comments.setdefault(_first_word(text[0]), set()).add(text)
    comments.pop("", None)
    lines = list(source)
    for place in range(len(lines) if comments else 0):
        for start in reversed([*_COMMENT_START.finditer(source[place].expandtabs())]):
            rest = source[place].expandtabs()[start.end() :].strip()
            first = place if rest else place + 1
            word = _first_word(rest or "".join(source[first : first + 1]))
            for text in sorted(comments.get(word, ()), key=len, reverse=True):
                if _blank_out(lines, first, text):
                    lines[place] = lines[place][: start.start()] + lines[place][start.start() :].replace(
                        "..", "", 1
                    )
                    lines[place] = lines[place].rstrip()
                    break
    return lines


def _first_word(text: str) -> str:
    return "".join(text.split()[:1])


def _blank_out(lines: list[str], first: int, comment: tuple[str, ...]) -> bool:
    """Removes the comment if it stands here. In a table, other cells share its lines."""
    here = [line.expandtabs() for line in lines[first : first + len(comment)]]
    if len(here) < len(comment) or not all(text in line for text, line in zip(comment, here, strict=True)):
        return False
    lines[first : first + len(comment)] = [
        line.replace(text, "", 1).rstrip() for text, line in zip(comment, here, strict=True)
    ]
    return True
