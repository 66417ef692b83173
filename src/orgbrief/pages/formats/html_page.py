"""Reads a whole HTML page, such as one that Confluence or Notion exported, without the site around it."""

import re
from collections.abc import Iterator, Mapping

from orgbrief.pages.formats.document import Document, describing
from orgbrief.pages.formats.embedded import without_elements, without_encoded
from orgbrief.pages.formats.flow import Flow
from orgbrief.pages.formats.html_blocks import HtmlReader
from orgbrief.pages.formats.html_elements import INLINE, shown
from orgbrief.pages.formats.html_tokens import END, START, TEXT, Token, tokens_of
from orgbrief.pages.page import Field
from orgbrief.pages.tree import TreeBuilder

_CONTROLS = frozenset({"select", "noscript", "iframe", "dialog", "title"})
# Ids and classes, from Confluence, Notion, Sphinx and MediaWiki. pageSection holds attachments and comments.
_NAVIGATION = frozenset(
    {"breadcrumb-section", "breadcrumbs", "breadcrumb", "page-metadata", "pageSection", "toc-macro"}
    | {"table_of_contents", "page-header-icon", "property-icon", "sphinxsidebar", "headerlink", "skip-link"}
    | {"TOC", "mw-editsection", "comments-section"}
)
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "display-none"})
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\w:|\bd-\w+-")
_CONTENT = ("main", "article", "section", "blockquote", "figure")
_HEAD = re.compile(r"<meta\b[^<>]*+>|<title\b[^<>]*+>[^<]*+", re.IGNORECASE)
_STYLE_SHEET = re.compile(r"<style\b[^<>]*+>([^<]*+)", re.IGNORECASE)
_DISPLAY_RULE = re.compile(r"([^{}]*+)(\{|\})")
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#]([\w-]+)")


def read_html_page(markup: str) -> Document:
    head = list(_head_properties(markup))
    left_out = _NAVIGATION | _hidden_by_style_sheets(markup)

    def is_left_out(name: str, attributes: Mapping[str, str | None]) -> bool:
        names = _names_of(attributes)
        if not _HIDING_CLASSES.isdisjoint(names) and not _SHOWN_ON_WIDE_SCREENS.search(" ".join(names)):
            return True
        return name in _CONTROLS or attributes.get("role") == "search" or not left_out.isdisjoint(names)

    page = _Page(list(shown(tokens_of(without_encoded(without_elements(markup))), is_left_out)))
    flow = Flow(TreeBuilder())
    reader = HtmlReader(flow)
    reader.read(_with_lists_joined(page.body()), 1)
    reader.close_from(0)
    flow.end_block()
    fields = flow.tree.finish()
    properties = [pair for pair in describing(head) if not _repeats_heading(*pair, fields)]
    return Document(fields, properties + page.properties, unseen_properties=head, margins=page.margins)


def _head_properties(markup: str) -> Iterator[tuple[str, str]]:
    for found in _HEAD.finditer(markup):
        tag, *text = tokens_of(found[0])
        if tag.name == "title":
            yield "title", "".join(token.text for token in text)
        elif name := tag.attributes.get("name") or tag.attributes.get("property"):
            yield name, tag.attributes.get("content") or ""


def _repeats_heading(key: str, value: str, fields: list[Field]) -> bool:
    """A `<title>` is mostly the first heading with the site's name, and the heading is the better title."""
    return key == "title" and any(field.level == 1 and field.heading in value for field in fields[:2])


def _hidden_by_style_sheets(markup: str) -> set[str]:
    """The classes and ids that a rule hides outright, and that no other rule may show again."""
    hidden, mentioned = set(), set()
    for sheet in _STYLE_SHEET.findall(markup):
        selectors: list[str] = []
        for text, brace in _DISPLAY_RULE.findall(f"{sheet}}}"):
            if brace == "{":
                selectors.append(text)
            elif selectors:
                for selector in selectors.pop().split(","):
                    simple = _SIMPLE_SELECTOR.fullmatch(selector.rpartition("*/")[2].strip())
                    if simple and not selectors and _HIDES.search(text):
                        hidden.add(simple[1])
                    elif "display" in text and not _HIDES.search(text):
                        mentioned.update(_SIMPLE_SELECTOR.findall(selector))
    return hidden - mentioned


def _names_of(attributes: Mapping[str, str | None]) -> list[str]:
    return f"{attributes.get('id') or ''} {attributes.get('class') or ''}".split()


class _Page:
    """Parts the body from what is said about it: its properties, and the site's header and footer."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = iter(tokens)
        self._content_depth = 0
        self.properties: list[tuple[str, str]] = []
        self.margins: list[str] = []

    def body(self) -> Iterator[Token]:
        for token in self._tokens:
            if token.name in _CONTENT:
                self._content_depth += 1 if token.kind == START else -1
            if token.kind != START:
                yield token
                continue
            names = _names_of(token.attributes)
            if self._is_margin(token, names):
                inside = self._inside(token)
                self.margins += _text_of(inside).split("\n")
                if any(each.name in ("h1", "h2") for each in inside):
                    yield from inside
            elif token.name == "tr" and "property-row" in names:  # Notion
                key, _, value = _text_of(self._inside(token)).strip().partition("\n")
                self.properties.append((key, value))
            elif "title-text" in names:  # Confluence puts the space's name first
                title = _text_of(self._inside(token))
                yield Token(TEXT, token.line, title.partition(" : ")[2] or title)
            elif "checkbox" in names and token.name != "input":
                self._inside(token)
                yield Token(TEXT, token.line, "[x]" if "checkbox-on" in names else "[ ]")
            else:
                yield token

    def _is_margin(self, tag: Token, names: list[str]) -> bool:
        if self._content_depth > 0 or tag.name not in ("header", "footer", "div"):
            return False
        is_named = "footer" in names or tag.attributes.get("role") in ("banner", "contentinfo")
        return tag.name in ("header", "footer") or is_named

    def _inside(self, start: Token) -> list[Token]:
        """Takes the tokens up to the element's end."""
        inside, depth = [], 1
        for token in self._tokens:
            if token.name == start.name:
                depth += 1 if token.kind == START else -1
            if not depth:
                break
            inside.append(token)
        return inside


def _text_of(tokens: list[Token]) -> str:
    """A line for each block."""
    parts = []
    for token in tokens:
        names = _names_of(token.attributes)
        if token.kind == TEXT:
            parts.append(token.text.replace("\n", " "))
        elif "checkbox" in names:
            parts.append("yes" if "checkbox-on" in names else "no")
        elif "selected-value" in names and parts and not parts[-1].isspace():
            parts.append(", ")
        elif token.name not in INLINE:
            parts.append("\n")
    return "".join(parts)


def _with_lists_joined(tokens: Iterator[Token]) -> list[Token]:
    """Notion makes a list of each item, which would part all but the first from their lead-in."""
    joined: list[Token] = []
    list_end = None
    for token in tokens:
        continues = not {"bulleted-list", "numbered-list", "to-do-list"}.isdisjoint(
            _names_of(token.attributes)
        )
        if continues and list_end is not None and joined[list_end].name == token.name:
            del joined[list_end:]
            list_end = None
            continue
        if token.kind == END and token.name in ("ul", "ol"):
            list_end = len(joined)
        elif token.name != "div" and token.text.strip():
            list_end = None
        joined.append(token)
    return joined
