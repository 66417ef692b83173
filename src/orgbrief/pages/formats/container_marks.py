"""Marks that carry a site generator's containers through the Markdown parser, and the names of their labels.

A mark is a processing instruction on a line of its own, which Markdown passes on untouched. A line break that
is added for one is written as CR LF, and does not count as a line of the page.
"""

import html
import re

ADDED_BREAK = "\r\n"
CLOSE = "<?orgbrief-close?>"
OPEN_PREFIX = "<?orgbrief-open "

ADMONITIONS = frozenset(
    {"note", "tip", "hint", "info", "important", "warning", "warn", "caution", "danger", "error", "attention"}
    | {"alert", "critical", "success", "failure", "bug", "deprecated", "example", "todo", "bad", "good"}
)
_LAYOUT = re.compile(
    r"(?:code|tab|card|accordion|expand|step|column|hover)?[-_]?"
    r"(?:tabs?|item|panes?|panel|group|set|grid|block|list|er|able|s)?"
    r"|details|dropdown|collaps\w*|toggle|rows?|cols?|div|span|container|content(?:-ref)?|section|frame|figure"
    r"|center|wrapper|layout|admonition|callout|aside|notice|box|link|button|tooltip|markdown\w*|rawhtml|html"
    r"|highlight|text|embed|file|stepper|zone|blocks/.*|(?:browser|client)only|fragment|table|capture|for",
    re.IGNORECASE,
)
_CLASS_OR_STYLE = re.compile(r'(?:[{: ]\.|\bstyle=")([\w-]++)')
_WORD = re.compile("[a-z]+")
_LINE_PREFIX = re.compile(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t]){0,200}")
_LIST_MARKER = re.compile(r"[^ \t>]")


def opening(label: str) -> str:
    return f"{OPEN_PREFIX}{html.escape(' '.join(label.split()), quote=False)}?>"


def label_in(mark: str) -> str:
    return "" if mark == CLOSE else html.unescape(mark.removeprefix(OPEN_PREFIX).removesuffix("?>"))


def label_of(kind: str, title: str) -> str:
    """Such as "Warning: Data loss". A kind that only lays the page out, such as "tab", is not named."""
    kind = kind.rpartition(".")[2].removeprefix("callout-").removeprefix("ad-")
    title = title.strip()
    if _LAYOUT.fullmatch(kind) or (title and kind.lower() in title.lower()):
        return title
    name = kind.capitalize() if kind.isupper() or kind.islower() else kind
    return f"{name}: {title}" if title else name


def admonition_in(attributes: str) -> str:
    """The kind that `{: .warning }`, `{.is-danger}` or `{style="note"}` names; else ""."""
    words = _WORD.findall(" ".join(_CLASS_OR_STYLE.findall(attributes[:200])))
    return next((word for word in reversed(words) if word in ADMONITIONS), "")


def prefix_of(line: str) -> str:
    """The indentation, quote marks and bullet that a line starts with."""
    found = _LINE_PREFIX.match(line)
    return found[0] if found else ""


def continued(prefix: str) -> str:
    """What a further line starts with, to stay in the same quote and item."""
    return _LIST_MARKER.sub(" ", prefix)
