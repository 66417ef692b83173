"""What HTML's elements are for, and when something in angle brackets is no element at all."""

import re

from orgbrief.pages.formats.container_marks import ADMONITIONS, label_of
from orgbrief.pages.formats.html_tokens import END, Token


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
BOLD = _names("b strong")
STRUCK = _names("del s strike")
MONOSPACED = _names("code tt samp")
VOID = _names("area base br col embed hr img input link meta param source track wbr")
INLINE = (BOLD | STRUCK | MONOSPACED) | _names(
    "a abbr acronym bdi bdo big cite data dfn em font i img input ins kbd label mark q rp rt ruby small"
    " span sub sup time u var wbr br picture source"
)
_KNOWN = (HEADINGS | VOID | INLINE) | _names(
    "address article aside audio blockquote body button canvas caption center colgroup dd details dialog"
    " div dl dt fieldset figcaption figure footer form head header hgroup html iframe legend li main map"
    " menu nav noscript object ol optgroup option p pre script section select style summary svg table"
    " tbody td template textarea tfoot th thead title tr ul video"
)
_NEEDS_NO_END = _names("br hr wbr p li td tr th dt dd")
_NEEDS_ATTRIBUTES = (VOID | {"a"}) - _NEEDS_NO_END
_FLAGS = _names(
    "open markdown controls hidden reversed nowrap checked disabled compact border allowfullscreen"
)
_CLOSING_TAG = re.compile(r"</([\w:.-]+)")
_CLASS_WORD = re.compile(r"[a-z]+")
_PART_OF_A_BOX = _names("title heading header body content text icon link inner")


class Placeholders:
    """In Markdown, `List<String>` and `<table name>` are text, though a renderer would hide them."""

    def __init__(self, page: str) -> None:
        self._page = page
        self._closed: set[str] | None = None

    def __contains__(self, tag: Token) -> bool:
        name = tag.name
        if name in _NEEDS_NO_END or tag.text.endswith("/>"):
            return False
        if self._closed is None:
            self._closed = {name.lower() for name in _CLOSING_TAG.findall(self._page)}
        if name not in _KNOWN:
            return name not in self._closed or not ("-" in name or ":" in name)
        if tag.kind == END or any(value is not None for value in tag.attributes.values()):
            return False
        return name not in self._closed or name in _NEEDS_ATTRIBUTES or not _FLAGS.issuperset(tag.attributes)


def box_label(tag: Token) -> str:
    """The label of an element that is styled as a warning, a note or a tab; else ""."""
    attributes = tag.attributes
    classes = _CLASS_WORD.findall((attributes.get("class") or "").lower())
    if attributes.get("role") == "tabpanel" or "tab" in classes or "tabpanel" in classes:
        keys = ("aria-label", "data-title", "data-label", "data-tab", "title")
        return next(filter(None, map(attributes.get, keys)), "")
    kinds = [word for word in classes if word in ADMONITIONS]
    if not kinds or _PART_OF_A_BOX.intersection(classes[-1:]):
        return ""
    return label_of(kinds[-1], "")


def is_struck(tag: Token) -> bool:
    return tag.name in STRUCK or "line-through" in (tag.attributes.get("style") or "")
