"""What HTML's elements are for, and when something in angle brackets is no element at all."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from orgbrief.pages.formats.container_marks import ADMONITIONS, label_of
from orgbrief.pages.formats.html_tokens import END, START, TEXT, Token

Test = Callable[[str, Mapping[str, str | None]], bool]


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
KNOWN = (HEADINGS | VOID | INLINE) | _names(
    "address article aside audio blockquote body button canvas caption center colgroup dd details dialog"
    " div dl dt fieldset figcaption figure footer form head header hgroup html iframe legend li main map"
    " menu nav noscript object ol optgroup option p pre script section select style summary svg table"
    " tbody td template textarea tfoot th thead title tr ul video"
)
_NEEDS_NO_END = _names("br hr wbr p li td tr th dt dd")
_PARENTS = {"li": ("ul", "ol"), "dt": ("dl",), "dd": ("dl",)} | dict.fromkeys(("tr", "td", "th"), ("table",))
_NEEDS_ATTRIBUTES = (VOID | {"a"}) - _NEEDS_NO_END
_FLAGS = _names(
    "open markdown controls hidden reversed nowrap checked disabled compact border allowfullscreen"
)
_CLOSING_TAG = re.compile(r"</([\w:.-]+)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_ICON_CLASS = re.compile(r"\b(?:fa|bi|icon|glyphicon|octicon)-(?!solid|regular|fw|lg|\dx)([\w-]+)")
_CLASS_WORD = re.compile(r"[a-z]+")
_PART_OF_A_BOX = _names("title heading header body content text icon link inner")


class Placeholders:
    """In Markdown, `List<String>` and `<table name>` are text, though a renderer would hide them."""

    def __init__(self, page: str) -> None:
        self._page = page
        self._closed: set[str] | None = None

    def __contains__(self, tag: Token) -> bool:
        name = tag.name
        if name in ("br", "hr", "wbr", "p") or tag.text.endswith("/>"):
            return False
        if self._closed is None:
            self._closed = {name.lower() for name in _CLOSING_TAG.findall(self._page)}
        if name not in KNOWN:
            return name not in self._closed or not ("-" in name or ":" in name)
        if tag.kind == END or any(value is not None for value in tag.attributes.values()):
            return False
        if name in _PARENTS:
            return self._closed.isdisjoint((name, *_PARENTS[name]))
        return name not in self._closed or name in _NEEDS_ATTRIBUTES or not _FLAGS.issuperset(tag.attributes)


class TabNames:
    """In Bootstrap and ARIA, a tab's name is on the button that shows it, and not on its panel."""

    def __init__(self) -> None:
        self._by_panel: dict[str, str] = {}
        self._panel = ""
        """That of the button whose words come next."""

    def see(self, token: Token) -> None:
        attributes = token.attributes
        if attributes and "tab" in (attributes.get(key) for key in ("role", "data-toggle", "data-bs-toggle")):
            targets = map(attributes.get, ("aria-controls", "data-bs-target", "data-target", "href"))
            self._panel = next(filter(None, targets), "").removeprefix("#")
        elif self._panel and token.kind == TEXT and token.text.strip():
            self._by_panel[self._panel], self._panel = token.text[:200], ""

    def of(self, panel: Token) -> str:
        return self._by_panel.get(panel.attributes.get("id") or "", "")


def shown(tokens: Iterable[Token], is_left_out: Test | None) -> Iterator[Token]:
    """Without the elements that are hidden or left out. One that is never closed ends with its parent."""
    still_open: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    left_out = ""
    for token in tokens:
        name = token.name
        opens = token.kind == START and name not in VOID and not token.text.endswith("/>")
        ends_parent = token.kind == END and not inside[name] and still_open[name]
        is_sibling = opens and name == left_out in _NEEDS_NO_END and inside.keys() <= INLINE | {name}
        if left_out and (ends_parent or is_sibling):
            left_out, inside = "", Counter()
        may_start = not left_out and token.kind == START
        if may_start and (_is_hidden(token) or (is_left_out and is_left_out(name, token.attributes))):
            left_out = name
        counts = inside if left_out else still_open
        if opens:
            counts[name] += 1
        elif token.kind == END and counts[name]:
            counts[name] -= 1
        if not left_out:
            yield token
        elif not inside[left_out]:
            left_out, inside = "", Counter()


def _is_hidden(tag: Token) -> bool:
    """A tab that is not the first is hidden only until the reader picks it."""
    attributes = tag.attributes
    if tag.name == "template" or attributes.get("role") == "navigation":
        return True
    is_unseen = "hidden" in attributes or bool(_HIDING_STYLE.search(attributes.get("style") or ""))
    return is_unseen and attributes.get("role") != "tabpanel"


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


def icon_name(tag: Token) -> str:
    """What an element without text stands for, such as the tick in a table of what is allowed."""
    if name := tag.attributes.get("aria-label") or tag.attributes.get("title"):
        return name
    names = _ICON_CLASS.findall(tag.attributes.get("class") or "")
    return names[-1] if names else ""


def is_struck(tag: Token) -> bool:
    return tag.name in STRUCK or "line-through" in (tag.attributes.get("style") or "")
