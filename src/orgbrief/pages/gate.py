"""The one predicate that decides whether a page is withheld."""

import re
from typing import NamedTuple

from orgbrief.pages.frontmatter import Header
from orgbrief.pages.spelling import folded

# Anything else, a typing slip included, keeps the page private.
_NOT_PRIVATE = frozenset({"false", "no", "n", "off", "0", "", "null", "~"})


class Policy(NamedTuple):
    withheld_types: tuple[str, ...] = ("verdict",)
    scopes: tuple[str, ...] = ()


def why_withheld(header: Header, policy: Policy) -> str:
    """The reason, which quotes nothing from the page, or "" for a page that may be served."""
    if header.may_restrict:
        return "its header cannot be read and may restrict it"
    if _words(header, "private") - _NOT_PRIVATE:
        return "it is private"
    if _words(header, "type") & {folded(name).strip() for name in policy.withheld_types}:
        return "its type is withheld"
    audience = _words(header, "scope") - {"", "null", "~"}
    if policy.scopes and audience and audience.isdisjoint(folded(scope).strip() for scope in policy.scopes):
        return "it is for another scope"
    return ""


def _words(header: Header, key: str) -> set[str]:
    words: set[str] = set()
    for name, values in header.values.items():
        if name == key:
            words.update(word.strip() for value in values for word in re.split("[,;]", folded(value)))
        elif name.startswith(f"{key}.") and key != "type":
            words.add(name.partition(".")[2])  # `scope: {hr: true}` still restricts
    return words
