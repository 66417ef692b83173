"""Reads the lines with which Markdown's dialects open a box or start the next tab."""

import re

from orgbrief.pages.formats import container_marks as marks

_PROSE_FENCE = re.compile(
    r"ad-\w+|admonish\b|\{(?:admonition|dropdown|tab-set|tab-item|tabs?|card|seealso|(\w+))\}"
)
_DIRECTIVE = re.compile(r"[{.\s]*+([\w-]*+)\}?(.*)")
_TITLE_ATTRIBUTE = re.compile(r"""\b(?:title|label|pivot|range|alt-text)=["']([^"']*)""")
# VitePress and VuePress, within `::: tabs`; then GitLab and DocFX, anywhere.
_TAB_IN_A_SET = re.compile(r"(?:== |@tab(?::active)? )[ \t]*+([^=\s].*)")
_TAB = re.compile(r":::TabTitle (.+)|#{1,6} \[([^\]]++)\]\(#tab/[^()]*+\)$")


def is_prose_fence(language: str) -> bool:
    """Whether a code fence holds a box of Markdown, as one named `{warning}` does."""
    named = _PROSE_FENCE.match(language)
    return named is not None and (not named[1] or named[1] in marks.ADMONITIONS)


def tab_name(line: str, is_in_a_set: bool) -> str:
    """Of a line that ends the tab before it and starts another; else ""."""
    tab = _TAB.match(line) or (_TAB_IN_A_SET.match(line) if is_in_a_set else None)
    return tab[tab.lastindex or 0] if tab else ""


def title_in(attributes: str) -> str:
    return " ".join(_TITLE_ATTRIBUTE.findall(attributes))


def directive_label(text: str) -> str:
    """Of `warning Title`, `tip[Title]`, `{note} Title`, `note | Title` or `{.callout-tip title="Title"}`."""
    found = _DIRECTIVE.match(text.removeprefix("admonish"))
    if not found:
        return text
    kind, title = found[1], found[2].strip(" |\r")
    if title.endswith("}") or "=" in title:
        bracketed = title[1 : title.find("]")] if title.startswith("[") else ""
        title = bracketed or title_in(title) or ("" if title.endswith("}") else title)
    elif title.startswith("[") and title.endswith("]"):
        title = title[1:-1]
    return marks.label_of("tab set" if kind == "panel-tabset" else kind, title.strip("\"'"))
