"""The one predicate that decides whether a page is withheld."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgbrief.pages.frontmatter import Header
from orgbrief.pages.marks import SUBHEADING, Mark
from orgbrief.pages.privacy_keys import is_unset, key_name, says_private
from orgbrief.pages.privacy_vocabulary import CONFIDENTIAL
from orgbrief.pages.privacy_words import is_banner, is_stamp, restricts, words_of
from orgbrief.pages.secrets.values import is_password
from orgbrief.pages.spelling import folded, is_spelling_of

OTHER_SCOPE = "it is for another scope"
# Tables in which site generators keep a page's own keys.
_OWN_TABLES = re.compile(r"^(?:(?:meta|metadata|params|extra|properties|page|orgbrief)\.)+")


class Policy(NamedTuple):
    withheld_types: tuple[str, ...] = ("verdict",)
    scopes: tuple[str, ...] = ()


def why_withheld(header: Header, policy: Policy) -> str:
    """The reason, which quotes nothing from the page, or "" for a page that may be served."""
    if header.may_restrict:
        return "its header cannot be read and may restrict it"
    keys = [
        Mark(_OWN_TABLES.sub("", key), value, in_header=True)
        for key, value in _keys_and_values(header.values)
    ]
    # Among other keywords, "private" is what the page is about.
    if any(map(_is_private_key, keys)) or is_banner(", ".join(header.values.get("keywords", ()))):
        return "it is private"
    if _has_a_password(header):
        return "its header protects it with a password"
    if any(map(_is_private_mark, header.marks)):
        return "it is marked as private at its top"
    marks = [*keys, *header.marks]
    if any(_is_of_type(mark, policy.withheld_types) for mark in marks):
        return "its type is withheld"
    audience = {scope for mark in marks for scope in _scopes(mark)}
    if policy.scopes and audience and audience.isdisjoint(folded(scope).strip() for scope in policy.scopes):
        return OTHER_SCOPE
    return ""


def _keys_and_values(values: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    for key, items in values.items():
        yield from ((key, item) for item in items)
        if key.endswith(".name"):  # `meta: [{name: visibility, content: private}]`
            yield from zip(items, values.get(key.removesuffix("name") + "content", ()), strict=False)


def _has_a_password(header: Header) -> bool:
    """Site generators encrypt a page that has this key. Beside a user's name, it is some login's."""
    is_login = not header.values.keys().isdisjoint(("user", "username", "login", "host"))
    return not is_login and "password" in header.values and is_password(header.first("password"))


def _is_private_key(mark: Mark) -> bool:
    outermost, _, nested = mark.key.partition(".")
    if nested and outermost == "private":
        return True  # as in `private: {to: hr}`
    # `network: {private: 10.0.0.0/8}` is about something else, so a nested key has to say yes.
    return says_private(mark.key, mark.value, is_header_key=not nested)


def _is_private_mark(mark: Mark) -> bool:
    if not mark.key:
        return is_banner(mark.value) or is_stamp(mark.value)
    if mark.key == SUBHEADING:  # "Confidential" alone may head a section of a policy
        is_emphatic = mark.value.isupper() or restricts(mark.value)
        return is_emphatic and not CONFIDENTIAL.isdisjoint(words_of(mark.value)) and is_banner(mark.value)
    is_header_key = mark.in_header and len(words_of(mark.value)) == 1
    return says_private(mark.key, mark.value, is_header_key=is_header_key)


def _is_of_type(mark: Mark, types: tuple[str, ...]) -> bool:
    if key_name(mark.key) not in ("type", "types", "typ", "tpye", "tyep", "doctype", "kind"):
        return False
    named = ["".join(words_of(name)) for name in (mark.value, *re.split(r"[,;/|#(]", mark.value))]
    return any(is_spelling_of(name, "".join(words_of(kind))) for name in named if name for kind in types)


def _scopes(mark: Mark) -> set[str]:
    """Outside a header, "Scope: all staff" is a line of a policy."""
    key, _, nested = mark.key.partition(".")
    if key != "scope" or not mark.in_header:
        return set()
    if nested:
        return {nested}  # `scope: {hr: true}` still restricts
    names = (name.strip(" []{}") for name in re.split("[,;]", folded(mark.value)))
    return {name for name in names if not is_unset(name)}
