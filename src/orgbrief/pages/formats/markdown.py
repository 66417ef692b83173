"""Reads Markdown into the tree of blocks."""

import re
from typing import Any

import pyromark

from orgbrief.pages.formats import container_marks as marks
from orgbrief.pages.formats.containers import marked
from orgbrief.pages.formats.embedded import without_data
from orgbrief.pages.formats.flow import Flow
from orgbrief.pages.formats.footnotes import with_footnotes
from orgbrief.pages.formats.html_blocks import HtmlReader
from orgbrief.pages.formats.html_elements import Placeholders
from orgbrief.pages.formats.html_in_markdown import with_markdown_in_boxes, without_stray_openers
from orgbrief.pages.formats.html_tokens import tokens_of
from orgbrief.pages.formats.markdown_inline import INLINE_TAGS, InlineReader, Source
from orgbrief.pages.formats.templates import for_parsing
from orgbrief.pages.page import Field
from orgbrief.pages.tree import Container, TreeBuilder

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_WIKILINKS
)
_CONTAINERS = frozenset({"List", "Item", "Table", "BlockQuote", "FootnoteDefinition", "CodeBlock"})
_MARK = re.compile(r"(<\?orgbrief-[^<>\n]*+>)")
_CALLOUT = re.compile(rb"[ \t]*+>[ \t]*+\\?\[!([\w-]++)[^\]\n]*+\][+-]?(.*)")
_BOLD_FIRST_LINE = re.compile(rb"\*\*[^*\n]{1,100}+(?<![.!])\*\*:?[ \\]*+\n[ >]*+[A-Z\x80-\xff]")
_CODE_TITLE = re.compile(r"""\b(?:title|tab|filename|label)=(?:"([^"]*)"|'([^']*)'|(\S+))| \[([^\]]+)\]""")
_INLINE_MARKUP = re.compile(r"[*_\[<`&\\]")


def read_prose(body: str, first_line: int = 1) -> list[Field]:
    """The fields of `body`, whose first line has the number `first_line`."""
    text = body.replace("\r\n", "\n").replace("\r", " ")
    text = without_stray_openers(without_data(text))
    text = with_markdown_in_boxes(marked(for_parsing(text)))
    flow = Flow(TreeBuilder(first_line))
    _Reader(text, flow, first_line).read()
    flow.end_block()
    return with_footnotes(flow.tree.finish())


class _Reader:
    def __init__(self, text: str, flow: Flow, first_line: int) -> None:
        self._text, self._source = text, Source(text, first_line)
        self._flow, self._tree = flow, flow.tree
        self._inline = InlineReader(self._source, flow)
        self._html = HtmlReader(flow, Placeholders(text))
        self._html_depth = 0
        """How many HTML elements were open when the current paragraph or cell began."""
        self._open: list[Container | None] = []
        """Markdown's own lists, items, tables and quotes. None stands for one within a cell."""
        self._marked: list[Container | None] = []
        self._cells: list[str] = []
        self._is_bold_row = True
        self._code_line = self._cell_end = 0
        self._continues_footnote = self._ends_at_break = False

    def read(self) -> None:
        flow, inline = self._flow, self._inline
        event: Any
        for event, span in pyromark.events_with_range(self._text, options=_OPTIONS):
            if type(event) is str:
                if flow.is_running and event == "SoftBreak":
                    flow.parts.append("\n")
                else:
                    self._break(event, span["start"])
                continue
            ((kind, content),) = event.items()
            if kind == "Text" and flow.is_running:  # most of a page, so it is spared a call
                flow.parts.append(content)
            elif kind == "Start" or kind == "End":
                if type(content) is str:
                    tag, detail = content, None
                else:
                    ((tag, detail),) = content.items()
                if tag in INLINE_TAGS:
                    inline.tag(tag, detail, kind == "Start", span["start"], span["end"])
                elif kind == "Start":
                    self._start(tag, detail, span["start"], span["end"])
                else:
                    self._end(tag, detail, span["start"], span["end"])
            elif kind == "Text" or kind == "Html":
                inline.write(content, span["start"])
            elif kind == "Code":
                inline.write(f"`{content}`", span["start"])
            elif kind == "FootnoteReference" and not flow.in_heading:
                inline.write(f"[^{content}]", span["start"])
            elif kind == "InlineHtml" and inline.is_shown(span["start"]):
                self._markup(content, span["start"], span["end"])
        self._html.close_from(0)

    def _break(self, kind: str, offset: int) -> None:
        if self._flow.is_running:
            self._flow.parts.append("\n")
        elif self._ends_at_break:
            self._ends_at_break = False
            self._flow.end_block()
        else:
            self._inline.write("\n", offset)
        if kind == "Rule" and not self._flow.held:
            self._flow.end_block()
            self._tree.divide()

    def _start(self, tag: str, detail: Any, start: int, end: int) -> None:
        flow, source = self._flow, self._source
        if flow.parts and not (tag == "Paragraph" and self._continues_footnote):
            flow.end_block()
        self._continues_footnote = self._ends_at_break = False
        if tag == "Paragraph":
            # A bold first line is used as a heading, unless the paragraph has several such lines.
            if bold := _BOLD_FIRST_LINE.match(source.bytes, start):
                self._ends_at_break = source.bytes.find(b"\n**", bold.end(), end) < 0
        elif tag in _CONTAINERS:
            if flow.held and tag != "CodeBlock":
                flow.separate("; ")
            self._open.append(None if flow.held else self._container(tag, detail, start))
            if tag == "CodeBlock":
                self._code_line = source.line_at(start) + (
                    1 if type(detail) is dict else 0
                )  # after its fence
                self._inline.start_verbatim()
        elif tag == "TableCell":
            flow.held += 1
        elif tag == "Heading":
            self._html.close_held()
            source.line_at(start)
            flow.in_heading = True
            flow.held += 1
        else:
            source.line_at(start)
            if tag == "HtmlBlock":
                self._inline.start_verbatim()
        self._html_depth = len(self._html.open)

    def _container(self, tag: str, detail: Any, offset: int) -> Container | None:
        tree = self._tree
        if tag == "Item":
            return tree.open_item()
        if tag == "List":
            return tree.open_list(detail)
        if tag == "Table":
            return tree.open_table()
        line = self._source.line_at(offset)
        if tag == "CodeBlock":
            title = _CODE_TITLE.search(detail["Fenced"][:300]) if type(detail) is dict else None
            return tree.open_label(title[title.lastindex or 0], line) if title else None
        if tag == "FootnoteDefinition":
            tree.divide()
            self._flow.write(f"[^{detail}]: ", line)
            self._continues_footnote = True
        elif callout := _CALLOUT.match(self._source.bytes, offset):
            self._inline.skip_until = callout.end()
            return self._open_label(marks.label_of(callout[1].decode(), callout[2].decode()), line)
        return tree.open_group()

    def _end(self, tag: str, detail: Any, start: int, end: int) -> None:
        flow, html = self._flow, self._html
        if len(html.open) > self._html_depth:
            (html.close_from if tag in ("Heading", "TableCell") else html.close_inline)(self._html_depth)
        if tag == "HtmlBlock":
            self._markup(self._inline.take_verbatim(), start, end)
        if tag == "Heading":
            flow.held -= 1
            flow.in_heading = False
            line = flow.line if flow.parts else self._source.line
            self._tree.heading(flow.take(), int(detail[1]), line)
        elif tag == "TableCell":
            flow.held -= 1
            self._is_bold_row &= flow.is_bold
            self._cells.append("" if flow.held else flow.take())
            self._cell_end = end
        elif tag == "TableHead" or tag == "TableRow":
            self._end_row(tag == "TableHead", end)
        elif tag == "CodeBlock":
            code = _MARK.sub(lambda mark: marks.label_in(mark[0]), self._inline.take_verbatim())
            flow.code(code, self._code_line)
        elif flow.parts:
            flow.end_block()
        if tag in _CONTAINERS and (container := self._open.pop()):
            self._tree.close(container)
        self._html_depth = len(html.open)

    def _end_row(self, is_head: bool, end: int) -> None:
        """Under an empty header, the first row is the header, unless the rows are keys and values."""
        cells, self._cells = self._cells, []
        is_bold, self._is_bold_row = self._is_bold_row, True
        if beyond_the_header := self._source.bytes[self._cell_end : end].strip(b"| \t\r\n"):
            cells.append(beyond_the_header.decode())  # a stray "|" must not cost the row its last words
        if not self._flow.held:
            is_header = is_head or (None if len(cells) > 2 or is_bold else False)
            self._tree.row(cells, self._source.line, is_header=is_header, is_bold=is_bold)

    def _markup(self, markup: str, start: int, end: int) -> None:
        """HTML, among whose lines there may be marks of containers."""
        line = self._source.line_at(start)
        for piece in _MARK.split(self._source.without_added_breaks(markup, start, end)):
            if piece.startswith(marks.OPEN_PREFIX):
                self._flow.end_block()
                label = marks.label_in(piece)
                if self._flow.held and label:
                    self._flow.write(f"{label}: ", line)
                self._marked.append(None if self._flow.held else self._open_label(label, line))
            elif piece == marks.CLOSE:
                self._flow.end_block()
                if self._marked and (container := self._marked.pop()):
                    self._tree.close(container)
            elif piece:
                self._html.read(tokens_of(piece), line)
            line += piece.count("\n")

    def _open_label(self, label: str, line: int) -> Container:
        """A label may hold inline Markdown. The character put before it keeps it from starting a block."""
        if _INLINE_MARKUP.search(label):
            flow = Flow(self._tree)
            flow.held = 1
            _Reader(f"\u200b{label}".replace("<?", "&lt;?"), flow, line).read()
            label = flow.take().lstrip("\u200b")
        return self._tree.open_label(label, line)
