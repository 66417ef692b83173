"""Finds site generators' tags in Markdown (Liquid, Hugo, ERB, MDX components) and reads their arguments."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgbrief.pages.code_spans import Code
from orgbrief.pages.formats.container_marks import ADMONITIONS
from orgbrief.pages.formats.html_elements import KNOWN

LIQUID, SHORTCODE, ERB, COMPONENT, VARIABLE, ATTRIBUTES = "liquid", "shortcode", "erb", "jsx", "var", "attrs"

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
# Vue and Writerside write their components in small letters.
_NAME = r"(?:[A-Z][\w.]{0,80}+|tabs?|tab-item|code-group-item|warning|caution|danger|note|tip|callout)"
# No tag can hold its own opening, so no stretch of text is searched for an end more than a few times.
_TAG = re.compile(
    r"\{(?:%(?P<liquid>(?:[^%{]|%(?!\})|\{(?!%))*+)%\}"
    r"|\{[<%](?P<shortcode>(?:[^{}>%]|[>%](?!\}\})|\{(?!\{)|\}(?!\}))*+)[>%]\}\}"
    r"|(?<!\$\{)\{(?P<var>[^{}]*+)\}\}"
    r"""|(?P<attrs>:[^{}\n]*+| ?(?:#|\.[A-Za-z])[^\s{}]++(?: [#.\w][^{}\n]*+| )?"""
    r"""|(?<=\)\{) ?\w++=[^{}\n]*+)\}"""
    r")|<(?:%(?P<erb>(?:[^%<]|%(?!>)|<(?!%))*+)%>"
    rf"""|(?P<jsx>/{_NAME}|{_NAME}(?:\s(?:="[^"]*+"|='[^']*+'|{_BRACES}|[^<>{{}}])*+|/)?)>)"""
)
_FIRST_WORD = re.compile(r"\s*(/?)\s*([\w./-]*)")
_ARGUMENT = re.compile(
    r"""(?:\b([\w-]{1,40}+)\s?[=:]\s?\{?)?"""
    r"""(?<!\\)(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|`([^`]*+)`|([^\s"'`,(){}\[\]=]++))""",
    re.DOTALL,
)
_KIND_KEYS = frozenset(
    {"", "type", "style", "kind", "color", "variant", "level", "severity", "theme", "context"}
)
_TEXT_KEYS = frozenset(
    {"label", "title", "name", "tabname", "header", "heading", "summary", "text", "content"}
)
_TAKES_A_NAME = frozenset({"include", "include_relative", "render", "post_url", "cycle", "echo", "increment"})
_PLAIN_WORDS = re.compile(r"[^\"'=:|/_.]++\.?")
_ADDRESS_KEYS = ("href", "url", "link", "to")
_TECHNICAL_KEY = re.compile(
    r".*(?:class|classname|classes|id|icon|emoji|color|style|width|height|size|src|url|href|path)"
    r"|link|to|type|kind|variant|level|theme|context|key|lang|language|target|rel|align|image|img|file|page|ref"
    r"|default\w*|value|values|cols?|columns|loading|markdown|layout|position|sync\w*|query\w*|tabnum|on[a-z]+|data-.*",
    re.IGNORECASE,
)
_TECHNICAL_VALUE = re.compile(r"\S*(?:/|\.[a-z]{2,5}$|--|__)\S*|\S*-icon|true|false|[\W_]*|\d+(?:px|%)")
_HTML_STRUCTURE = frozenset(
    {"details", "summary", "tr", "td", "th", "thead", "tbody", "ul", "ol", "li", "br"}
)


class Tag(NamedTuple):
    start: int
    end: int
    syntax: str
    name: str
    """Of a closing tag, the name of the tag that it closes."""
    rest: str
    """What follows the name."""
    closes: bool = False
    is_whole: bool = False
    """It closes itself, as `<Badge />` does."""

    def arguments(self) -> list[tuple[str, str]]:
        """Keys and values. A bare word is a variable, except in Hugo and where there is nothing else."""
        if self.syntax == LIQUID and self.name not in _TAKES_A_NAME and _PLAIN_WORDS.fullmatch(self.rest):
            first, _, others = self.rest.partition(" ")
            return [("", first), ("", others)] if first in ADMONITIONS else [("", self.rest)]
        return [
            (key, (double or single or raw or bare).replace('\\"', '"').replace("\\'", "'"))
            for key, double, single, raw, bare in _ARGUMENT.findall(self.rest)
            if not bare or self.syntax == SHORTCODE or (not key and bare in ADMONITIONS)
        ]

    def kind(self) -> str:
        """The kind of warning or note that an argument names, if any."""
        values = (value.lower() for key, value in self.arguments() if key in _KIND_KEYS)
        return next((value for value in values if value in ADMONITIONS), "")

    def words(self) -> str:
        """The arguments that a reader of the site would see."""
        arguments, kind = self.arguments(), self.kind()
        shown = [
            value.strip()
            for key, value in arguments
            if value.strip() and _is_shown(key, value) and (key not in _KIND_KEYS or value.lower() != kind)
        ]
        return (
            ": ".join(dict.fromkeys(shown)) or dict(arguments).get("value") or dict(arguments).get("path", "")
        )

    def address(self) -> str:
        arguments = dict(self.arguments())
        return next((arguments[key] for key in _ADDRESS_KEYS if key in arguments), "")


def tags_in(text: str) -> Iterator[Tag]:
    """Those outside code. Between `{% raw %}` and `{% endraw %}` there are none."""
    code, is_raw = Code(text), False
    for found in _TAG.finditer(text):
        if found.start() in code or text[found.start() - 1 : found.start()] == "\\":
            continue
        tag = _read(found)
        if tag.syntax == LIQUID and tag.name == "raw":
            is_raw = not tag.closes
        elif is_raw or (tag.syntax == COMPONENT and _is_html(tag.name)):
            continue
        yield tag


def partners(tags: list[Tag]) -> dict[int, int]:
    """For the place of each tag that is opened and closed, the place of its other half."""
    pairs: dict[int, int] = {}
    waiting: dict[tuple[str, str], list[int]] = {}
    for place, tag in enumerate(tags):
        if tag.closes:
            if opened := waiting.get((tag.syntax, tag.name)):
                pairs[place] = opened.pop()
                pairs[pairs[place]] = place
        elif tag.syntax == ERB:
            if tag.name in ("if", "unless", "case") or re.search(r"\bdo\b(?: \|[\w, ]*\|)?$", tag.rest):
                waiting.setdefault((ERB, ""), []).append(place)
        elif not tag.is_whole:
            waiting.setdefault((tag.syntax, tag.name), []).append(place)
    return pairs


def _read(found: re.Match[str]) -> Tag:
    syntax = found.lastgroup or ""
    inside = found[syntax].strip("-=" if syntax == ERB else "-").strip()
    if syntax == VARIABLE and inside.startswith(("#tab", "#endtab")):  # mdBook's tabs
        syntax, inside = LIQUID, inside[1:]
    first = _FIRST_WORD.match(inside)
    if not first or syntax in (VARIABLE, ATTRIBUTES):
        return Tag(*found.span(), syntax, "", inside, is_whole=True)
    name, rest, closes = first[2].rstrip("/"), inside[first.end() :].strip(), bool(first[1])
    if syntax in (LIQUID, ERB) and name.startswith("end") and not rest:
        name, closes = name.removeprefix("end").lstrip("_-"), True
    elif syntax == LIQUID and name == "ifversion":
        name = "if"
    return Tag(*found.span(), syntax, name, rest.removesuffix("/"), closes, inside.endswith("/"))


def _is_shown(key: str, value: str) -> bool:
    if key.lower() in _TEXT_KEYS:
        return True
    return not _TECHNICAL_KEY.fullmatch(key) and not _TECHNICAL_VALUE.fullmatch(value[:300])


def _is_html(name: str) -> bool:
    return (name.isupper() and name.lower() in KNOWN) or name.lower() in _HTML_STRUCTURE
