"""Turns Markdown into fields of prose, and collects its links."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import Any

import pyromark

from orgbrief.pages.formats.templates import strip_templates
from orgbrief.pages.page import CODE, WIKI_LINK, Block, Field

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_GFM
    | pyromark.Options.ENABLE_WIKILINKS
)
_BLOCK_TAGS = frozenset(
    {"Paragraph", "Item", "List", "TableHead", "TableRow", "BlockQuote", "FootnoteDefinition"}
)
_BARE_TAG = re.compile(r"<([\w-]+)>")
_CLOSING_TAG = re.compile(r"</([\w-]+)")
_UNCLOSED_HTML = frozenset({"br", "hr", "wbr", "p", "li", "td", "tr", "th"})
_INLINE_HTML = frozenset({"a", "b", "i", "u", "em", "strong", "span", "code", "sup", "sub", "abbr", "small"})
_HAS_WORD = re.compile(r"\w")


def markdown_events(source: bytes) -> Iterable[tuple[Any, Any]]:
    """The parser's events, each with its range in bytes."""
    return pyromark.events_with_range(source.decode(), options=_OPTIONS)


def read_prose(body: str, first_line: int = 1) -> list[Field]:
    """The fields of `body`. Among their link targets, wiki links start with WIKI_LINK."""
    reader = _Reader(strip_templates(b"\n" + body.encode(), _code_ranges), first_line - 1)
    reader.read()
    return [field for field in reader.fields if field.level or field.blocks]


def _code_ranges(source: bytes) -> list[tuple[int, int]]:
    if b"`" not in source and b"~~~" not in source:
        return []
    return [
        (span["start"], span["end"])
        for event, span in markdown_events(source)
        if type(event) is dict
        and (
            "Code" in event
            or (type(tag := event.get("Start")) is dict and type(tag.get("CodeBlock")) is dict)
        )
    ]


class _Reader:
    def __init__(self, source: bytes, line: int) -> None:
        self.source = source
        self.blocks: list[Block] = []
        self.links: dict[str, int] = {}
        self.fields = [Field("", 0, line + 1, self.blocks, self.links)]
        self.offset, self.line = 0, line
        self.parts: list[str] = []
        self.start = 0
        self.marker = ""
        self.numbers: list[int | None] = []
        self.image_depth = 0
        self.anchor_from: int | None = None
        self.anchor_text = ""
        self.closed_tags: set[str] | None = None

    def read(self) -> None:
        for event, span in markdown_events(self.source):
            if type(event) is str:
                if event in ("SoftBreak", "HardBreak"):
                    self.add("\n", span["start"])
                continue
            ((kind, content),) = event.items()
            if kind == "Text" or kind == "Html":
                self.add(content, span["start"])
            elif kind == "Start" or kind == "End":
                tag, detail = (content, None) if type(content) is str else next(iter(content.items()))
                (self.open if kind == "Start" else self.close)(tag, detail, span["start"])
            elif kind == "Code":
                self.add(f"`{content}`", span["start"])
            elif kind == "InlineHtml":
                self.add(self.inline_html(content), span["start"])

    def add(self, text: str, offset: int) -> None:
        if self.image_depth:
            return
        if not self.parts:
            self.start = offset
        self.parts.append(text)

    def open(self, tag: str, detail: Any, offset: int) -> None:
        if tag in _BLOCK_TAGS or tag in ("Heading", "CodeBlock", "HtmlBlock", "Table"):
            self.end_block()
        if tag == "Heading":
            self.blocks, self.links = [], {}
        elif tag == "List":
            self.numbers.append(detail)
        elif tag == "Item":
            number = self.numbers[-1]
            self.marker = "- " if number is None else f"{number}. "
            self.numbers[-1] = None if number is None else number + 1
        elif tag == "Link":
            self.link(detail)
        elif tag == "Image":
            self.image_depth += 1
        elif tag == "TableCell" and self.parts:
            self.add(" | ", offset)
        elif tag == "Strikethrough":
            self.add("~~", offset)  # struck text no longer holds, so the mark stays

    def close(self, tag: str, detail: Any, offset: int) -> None:
        if tag == "Heading":
            heading = " ".join(self.take().split())[:300]
            self.fields.append(Field(heading, int(detail[1]), self.line_at(offset), self.blocks, self.links))
        elif tag == "CodeBlock":
            if code := self.take().rstrip():
                self.blocks.append(Block(self.line_at(self.start), code, CODE))
        elif tag == "HtmlBlock":
            markup = self.take()
            self.parts = [
                self.inline_html(markup.strip()) if _BARE_TAG.fullmatch(markup.strip()) else self.html(markup)
            ]
            self.end_block()
        elif tag in _BLOCK_TAGS:
            self.end_block()
            if tag == "List":
                self.numbers.pop()
                self.marker = ""
        elif tag == "Image":
            self.image_depth -= 1
        elif tag == "Link" and self.anchor_from is not None:
            self.anchor_text, self.anchor_from = "".join(self.parts[self.anchor_from :]), None
        elif tag == "Strikethrough":
            self.add("~~", offset)

    def link(self, link: dict[str, Any]) -> None:
        target = link["dest_url"]
        if target.startswith("#"):
            self.anchor_from = len(self.parts)
        elif type(link["link_type"]) is dict:
            self.links[WIKI_LINK + target] = self.line
        elif link["link_type"] != "Email":
            self.links[target] = self.line

    def inline_html(self, markup: str) -> str:
        if bare := _BARE_TAG.fullmatch(markup):
            if self.closed_tags is None:
                self.closed_tags = set(_CLOSING_TAG.findall(self.source.decode().lower()))
            if bare[1].lower() not in self.closed_tags and bare[1].lower() not in _UNCLOSED_HTML:
                return markup  # `List<String>` or `<your-name>`, which the writer meant as text
        return self.html(markup)

    def html(self, markup: str) -> str:
        parser = _HtmlText()
        parser.feed(markup.replace("<![", "<!-["))  # html.parser asserts on marked sections it does not know
        parser.close()
        self.links.update(dict.fromkeys(parser.links, self.line))
        return "".join(parser.parts)

    def take(self) -> str:
        text, self.parts = "".join(self.parts), []
        return text

    def end_block(self) -> None:
        if not self.parts:
            return
        raw, anchor_text, self.anchor_text = self.take(), self.anchor_text, ""
        text = raw.strip()
        # A block that is only a link into the same page belongs to a table of contents.
        if text != anchor_text.strip() and (_HAS_WORD.search(text) or text.strip("|-: \n")):
            line = self.line_at(self.start) + raw.count("\n", 0, len(raw) - len(raw.lstrip()))
            self.blocks.append(Block(line, self.marker + text))
            self.marker = ""

    def line_at(self, offset: int) -> int:
        if offset > self.offset:
            self.line += self.source.count(b"\n", self.offset, offset)
            self.offset = offset
        return self.line


class _HtmlText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.links: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.hidden = tag in ("script", "style")
        if tag == "a":
            self.links += [value for name, value in attrs if name == "href" and value and value[0] != "#"]
        elif tag not in _INLINE_HTML:
            self.parts.append(" ")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.parts.append(data)
