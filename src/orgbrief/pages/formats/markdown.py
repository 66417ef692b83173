"""Reads Markdown into the tree of blocks."""

import re
from collections.abc import Iterable
from typing import Any

import pyromark

from orgbrief.pages.formats import container_marks as marks
from orgbrief.pages.formats.containers import marked
from orgbrief.pages.formats.embedded import without_data
from orgbrief.pages.formats.flow import Flow
from orgbrief.pages.formats.footnotes import with_footnotes
from orgbrief.pages.formats.html_blocks import HtmlReader
from orgbrief.pages.formats.html_elements import Placeholders
from orgbrief.pages.formats.html_tokens import tokens_of
from orgbrief.pages.formats.stray_tags import without_stray_openers
from orgbrief.pages.formats.templates import for_parsing
from orgbrief.pages.page import WIKI_LINK, Field
from orgbrief.pages.tree import Container, TreeBuilder

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_WIKILINKS
)
_INLINE = frozenset({"Link", "Image", "Emphasis", "Strong", "Strikethrough"})
_CONTAINERS = frozenset({"List", "Item", "Table", "BlockQuote", "FootnoteDefinition"})
_MARK = re.compile(r"(<\?orgbrief-[^<>\n]*+>)")
_CALLOUT = re.compile(rb"[ \t]*+>[ \t]*+\\?\[!([\w-]++)[^\]\n]*+\][+-]?(.*)")
_CODE_TITLE = re.compile(r"""\b(?:title|tab|filename|label)=(?:"([^"]*)"|'([^']*)'|(\S+))| \[([^\]]+)\]""")
_INLINE_MARKUP = re.compile(r"[*_\[<`&\\]")


def markdown_events(source: bytes) -> Iterable[tuple[Any, Any]]:
    """The parser's events, each with its range in bytes."""
    return pyromark.events_with_range(source.decode(), options=_OPTIONS)


def read_prose(body: str, first_line: int = 1) -> list[Field]:
    """The fields of `body`, whose first line has the number `first_line`."""
    text = body.replace("\r\n", "\n").replace("\r", " ")
    text = marked(for_parsing(without_stray_openers(without_data(text))))
    reader = _Reader(text, Flow(TreeBuilder(first_line)), first_line)
    reader.read()
    return with_footnotes(reader.finish())


class _Reader:
    def __init__(self, text: str, flow: Flow, first_line: int) -> None:
        self._source = text.encode()
        self._flow, self._tree = flow, flow.tree
        self._html = HtmlReader(flow, Placeholders(text))
        self._html_depth = 0
        """How many HTML elements were open when the current paragraph or cell began."""
        self._offset, self._line = 0, first_line
        self._has_added_breaks = "\r" in text
        self._open: list[Container | None] = []
        """Markdown's own lists, items, tables and quotes. None stands for one within a cell."""
        self._marked: list[Container | None] = []
        self._verbatim: list[str] | None = None
        """The text so far of code, an HTML block or an image's description."""
        self._images: list[dict[str, Any]] = []
        self._cells: list[str] = []
        self._skip_until = 0
        """The end of a callout's first line, which has become its label."""
        self._is_footnote = False
        self._code_line = 0

    def read(self) -> None:
        for event, span in markdown_events(self._source):
            start = span["start"]
            if type(event) is str:
                if event != "Rule":
                    self._write("\n", start)
                elif not self._flow.held:
                    self._flow.end_block()
                    self._tree.divide()
                continue
            ((kind, content),) = event.items()
            if kind == "Text" or kind == "Html":
                self._write(content, start)
            elif kind == "Start" or kind == "End":
                tag, detail = (content, None) if type(content) is str else next(iter(content.items()))
                if tag in _INLINE:
                    self._inline(tag, detail, kind == "Start", start, span["end"])
                elif kind == "Start":
                    self._start(tag, detail, start)
                else:
                    self._end(tag, detail, span["end"])
            elif kind == "Code":
                self._write(f"`{content}`", start)
            elif kind == "FootnoteReference":
                self._write("" if self._flow.in_heading else f"[^{content}]", start)
            elif kind == "InlineHtml" and start >= self._skip_until and not self._images:
                self._markup(content, self._line_at(start), self._line_at(span["end"] - 1))

    def finish(self) -> list[Field]:
        self._html.close_from(0)
        self._flow.end_block()
        return self._tree.finish()

    def _write(self, text: str, offset: int) -> None:
        if self._verbatim is not None:
            self._verbatim.append(text)
        elif offset >= self._skip_until:
            (self._html if self._html.depth > self._html_depth else self._flow).write(
                text, self._line_at(offset)
            )

    def _inline(self, tag: str, detail: Any, opens: bool, start: int, end: int) -> None:
        flow = self._flow
        if tag == "Image":
            self._image(detail, opens, start)
        elif self._images or start < self._skip_until:
            return
        elif tag == "Link":
            if not opens:
                flow.close_link()
            elif detail["link_type"] != "Email":
                flow.open_link(_target(detail), self._line_at(start))
        elif tag == "Strikethrough":
            (flow.open_strike if opens else flow.close_strike)()
        elif _is_literal(self._source, start, end):
            self._write(chr(self._source[start]) * (2 if tag == "Strong" else 1), start)
        elif tag == "Strong":
            flow.bold_depth += 1 if opens else -1

    def _image(self, image: Any, opens: bool, offset: int) -> None:
        if opens:
            self._images.append(image)
            self._verbatim = self._verbatim or []
            return
        image = self._images.pop()
        if self._images:
            return
        description, line = self._take_verbatim(), self._line_at(offset)
        if type(image["link_type"]) is dict and "." not in image["dest_url"][-5:]:  # `![[An embedded page]]`
            self._tree.link(_target(image), line)
            self._flow.write(description, line)
        else:
            self._flow.image(description or image["title"], image["dest_url"], line)

    def _start(self, tag: str, detail: Any, offset: int) -> None:
        flow, tree, line = self._flow, self._tree, self._line_at(offset)
        if tag == "Paragraph" and self._is_footnote:
            self._is_footnote = False
            return
        flow.end_block()
        if tag == "Heading":
            self._html.close_held()
            flow.in_heading = True
        if tag in ("Heading", "TableCell"):
            flow.held += 1
        elif tag in ("CodeBlock", "HtmlBlock"):
            self._verbatim = []
        elif tag in _CONTAINERS:
            if flow.held:
                flow.separate("; ")
            self._open.append(None if flow.held else self._container(tag, detail, offset, line))
        if tag == "CodeBlock":
            title = _CODE_TITLE.search(detail["Fenced"]) if type(detail) is dict else None
            self._open.append(
                tree.open_label(title[title.lastindex or 0], line) if title and not flow.held else None
            )
            self._code_line = line + (type(detail) is dict)
        self._html_depth = self._html.depth

    def _container(self, tag: str, detail: Any, offset: int, line: int) -> Container:
        tree = self._tree
        if tag == "List":
            return tree.open_list(detail)
        if tag == "Item":
            return tree.open_item()
        if tag == "Table":
            return tree.open_table()
        if tag == "FootnoteDefinition":
            tree.divide()
            self._flow.write(f"[^{detail}]: ", line)
            self._is_footnote = True
        elif callout := _CALLOUT.match(self._source, offset):
            self._skip_until = callout.end()
            return self._open_label(marks.label_of(callout[1].decode(), callout[2].decode()), line)
        return tree.open_group()

    def _end(self, tag: str, detail: Any, end: int) -> None:
        flow, tree = self._flow, self._tree
        if tag == "HtmlBlock":
            line = self._line
            self._markup(self._take_verbatim(), line, self._line_at(end - 1))
        else:
            self._html.close_inline(self._html_depth)
        if tag == "Heading":
            self._html.close_from(self._html_depth)
            flow.held -= 1
            flow.in_heading = False
            line = flow.line if flow.last_character() else self._line
            tree.heading(flow.take(), int(detail[1]), line)
        elif tag == "TableCell":
            self._html.close_from(self._html_depth)
            flow.held -= 1
            self._cells.append("" if flow.held else flow.take())
        elif tag in ("TableHead", "TableRow"):
            cells, self._cells = self._cells, []
            if not flow.held:
                # Under an empty header, the first row is the header, unless rows are keys and values.
                is_header = tag == "TableHead" or (None if len(cells) > 2 else False)
                tree.row(cells, self._line, is_header=is_header)
        elif tag == "CodeBlock":
            flow.code(self._take_verbatim(), self._code_line)
        else:
            flow.end_block()
        if (tag in _CONTAINERS or tag == "CodeBlock") and (container := self._open.pop()):
            tree.close(container)
        self._html_depth = self._html.depth

    def _markup(self, markup: str, line: int, last_line: int) -> None:
        """HTML, among whose lines there may be marks of containers."""
        for piece in _MARK.split(markup) if "<?orgbrief-" in markup else (markup,):
            if piece.startswith(marks.OPEN_PREFIX):
                self._flow.end_block()
                label = marks.label_in(piece)
                if self._flow.held:
                    self._flow.write(f"{label}: " if label else "", line)
                self._marked.append(None if self._flow.held else self._open_label(label, line))
            elif piece != marks.CLOSE:
                self._html.read(tokens_of(piece), line)
            elif self._marked and (container := self._marked.pop()):
                self._flow.end_block()
                self._tree.close(container)
            line = min(line + piece.count("\n"), last_line)  # a break that was added for a mark is no line

    def _open_label(self, label: str, line: int) -> Container:
        """A label may hold inline Markdown."""
        if _INLINE_MARKUP.search(label):
            flow = Flow(self._tree)
            flow.held = 1
            _Reader(f"\u200b{label}".replace("<?", "&lt;?"), flow, line).read()
            label = flow.take().lstrip("\u200b")
        return self._tree.open_label(label, line)

    def _take_verbatim(self) -> str:
        text, self._verbatim = "".join(self._verbatim or ()), None
        return text

    def _line_at(self, offset: int) -> int:
        if offset > self._offset:
            self._line += self._source.count(b"\n", self._offset, offset)
            if self._has_added_breaks:
                self._line -= self._source.count(b"\r\n", max(self._offset - 1, 0), offset)
            self._offset = offset
        return self._line


def _target(link: dict[str, Any]) -> str:
    target: str = link["dest_url"]
    return WIKI_LINK + target if type(link["link_type"]) is dict else target


def _is_literal(source: bytes, start: int, end: int) -> bool:
    """Whether what Markdown takes for emphasis is `2*3*4` or `__init__.py`."""
    if source[start : start + 2] == b"__":
        return source[end : end + 1] == b"(" or (
            source[end : end + 1] == b"." and source[end + 1 : end + 2].islower()
        )
    return (
        source[start - 1 : start].isalnum()
        and source[end : end + 1].isalnum()
        and source[start + 1] != ord("*")
    )
