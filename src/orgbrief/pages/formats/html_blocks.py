"""Reads HTML into the tree of blocks: a whole page, or the pieces of it that stand in Markdown."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack

from orgbrief.pages.formats import html_elements as elements
from orgbrief.pages.formats.embedded import without_elements, without_encoded
from orgbrief.pages.formats.flow import Flow
from orgbrief.pages.formats.grid import Grid, span_of
from orgbrief.pages.formats.html_tokens import START, TEXT, Token, tokens_of
from orgbrief.pages.page import Field
from orgbrief.pages.repeats import Allowance
from orgbrief.pages.tree import Container, TreeBuilder

_DEEPEST = 300
_SPACES = re.compile(r"[ \t\r\f]*\n\s*|[ \t\r\f]+")
# What a start tag ends without saying so, and the elements within which it looks for that.
_IMPLIED_ENDS = {
    "li": (("li",), ("ul", "ol")),
    "dt": (("dt", "dd"), ("dl",)),
    "dd": (("dt", "dd"), ("dl",)),
    "td": (("td", "th"), ("tr", "table")),
    "th": (("td", "th"), ("tr", "table")),
    "tr": (("tr",), ("table",)),
    "tbody": (("thead", "tbody"), ("table",)),
}


def read_html(markup: str, first_line: int = 1, is_left_out: elements.Test | None = None) -> list[Field]:
    """The fields of a whole page, without its head, scripts, drawings, navigation and hidden elements.

    `is_left_out` is asked about each element, by its name and attributes, to leave out more.
    """
    flow = Flow(TreeBuilder(first_line))
    reader = HtmlReader(flow)
    tokens = tokens_of(without_encoded(without_elements(markup)))
    reader.read(elements.shown(tokens, is_left_out), first_line)
    reader.close_from(0)
    flow.end_block()
    return flow.tree.finish()


class _Element(ExitStack):
    """An open element. Closing it runs what its start tag left to do."""

    def __init__(self, tag: Token, line: int) -> None:
        super().__init__()
        self.tag, self.name, self.line = tag, tag.name, line
        self.container: Container | None = None
        self.term: Container | None = None
        """Of a definition list: the term whose definitions are being read."""
        self.grid: Grid | None = None
        self.header_cells = self.data_cells = 0
        self.is_bold = True


class HtmlReader:
    """It keeps its open elements from one piece to the next, so Markdown may stand between them."""

    def __init__(self, flow: Flow, placeholders: elements.Placeholders | None = None) -> None:
        self._flow, self._tree = flow, flow.tree
        self._placeholders = placeholders
        self.open: list[_Element] = []
        self._counts: Counter[str] = Counter()
        self._repeats = Allowance()
        self._tab_names = elements.TabNames()

    def read(self, tokens: Iterable[Token], first_line: int) -> None:
        for token in tokens:
            line = first_line + token.line
            self._tab_names.see(token)
            if token.kind == TEXT or (self._placeholders and token in self._placeholders):
                self._write(token.text, line)
            elif token.kind == START:
                self._start(token, line)
            else:
                self._end(token.name)

    def _write(self, text: str, line: int) -> None:
        if not self._counts["pre"]:
            text = _SPACES.sub(lambda gap: "\n" * gap[0].count("\n") or " ", text)
        self._flow.write(text, line)

    def close_inline(self, depth: int) -> None:
        """At a paragraph's end: closes the bold, links and the like that it left open."""
        while len(self.open) > depth and self.open[-1].name in elements.INLINE:
            self.close_from(len(self.open) - 1)

    def close_held(self) -> None:
        """Before a heading: closes the cell or label that would swallow it."""
        while self.open and (self._flow.held or self._counts["table"]):
            self.close_from(len(self.open) - 1)

    def _start(self, tag: Token, line: int) -> None:
        name = tag.name
        if name not in elements.INLINE:
            self._end_implied(name)
            if name in ("h1", "h2") and self._counts["table"]:
                self.close_held()  # the table only lays the page out
            if not self._counts["pre"]:
                self._flow.end_block()
        if anchor := tag.attributes.get("id") or (name == "a" and tag.attributes.get("name")):
            self._tree.anchor(anchor)
        if name in elements.VOID:
            self._void(tag, line)
        elif len(self.open) < _DEEPEST and not tag.text.endswith("/>"):
            element = _Element(tag, line)
            if name in elements.INLINE:
                self._start_inline(element)
            elif not self._flow.held:
                self._start_block(element)
            elif name in ("li", "tr", "dt"):
                self._flow.separate("; ")
            if elements.is_struck(tag):
                self._flow.open_strike()
                element.callback(self._flow.close_strike)
            self.open.append(element)
            self._counts[name] += 1

    def _end(self, name: str) -> None:
        if self._counts[name]:
            self.close_from(max(place for place, element in enumerate(self.open) if element.name == name))

    def _end_implied(self, name: str) -> None:
        if self.open and self.open[-1].name == "p":
            self.close_from(len(self.open) - 1)
        ended, boundaries = _IMPLIED_ENDS.get(name, ((), ()))
        nearest = self._nearest(*ended, *boundaries) if ended else None
        if nearest and nearest.name in ended:
            self.close_from(self.open.index(nearest))

    def close_from(self, place: int) -> None:
        while len(self.open) > place:
            element = self.open.pop()
            self._counts[element.name] -= 1
            if element.name not in elements.INLINE and not self._counts["pre"]:
                self._flow.end_block()
            element.close()

    def _nearest(self, *names: str) -> _Element | None:
        return next((element for element in reversed(self.open) if element.name in names), None)

    def _void(self, tag: Token, line: int) -> None:
        if tag.name == "br":
            if self._flow.held and not self._counts["pre"] and not self._flow.in_heading:
                self._flow.separate(" / ")
            else:
                self._flow.write("\n", line)
        elif tag.name == "img":
            self._flow.image(tag.attributes.get("alt") or "", tag.attributes.get("src") or "", line)
        elif tag.name == "input" and tag.attributes.get("type") == "checkbox":
            self._flow.write("[x] " if "checked" in tag.attributes else "[ ] ", line)
        elif tag.name == "hr" and not self._flow.held:
            self._tree.divide()

    def _start_inline(self, element: _Element) -> None:
        flow, name, attributes = self._flow, element.name, element.tag.attributes
        if name == "a" and (target := attributes.get("href")):
            flow.open_link(target.strip(), element.line)
            element.callback(flow.close_link)
        elif name in elements.BOLD:
            flow.bold_depth += 1
            element.callback(self._end_bold)
        elif name in elements.MONOSPACED and not self._counts["pre"]:
            flow.write("`", element.line)
            element.callback(flow.write, "`", element.line)
        elif name == "sup":
            flow.open_power()
            element.callback(flow.close_power)
        elif name == "sub" and flow.parts and flow.parts[-1][-1:].isdigit():
            flow.write("_", element.line)
        elif name in ("i", "span") and flow.held and not flow.in_heading:
            element.callback(self._end_icon, element, len(flow.parts))
        elif name == "abbr" and attributes.get("title"):
            element.callback(flow.write, f" ({attributes['title']})", element.line)

    def _end_icon(self, element: _Element, parts_before: int) -> None:
        if len(self._flow.parts) == parts_before and (name := elements.icon_name(element.tag)):
            self._flow.write(f"[icon: {name}]", element.line)

    def _end_bold(self) -> None:
        self._flow.bold_depth -= 1

    def _start_block(self, element: _Element) -> None:
        tree, name, line = self._tree, element.name, element.line
        if name in elements.HEADINGS:
            self._flow.in_heading = True
            self._hold(element, lambda text: self._end_heading(text, element))
        elif name == "pre":
            self._hold(element, lambda text: self._flow.code(text, max(self._flow.line, line)))
        elif name in ("ul", "ol"):
            start = (element.tag.attributes.get("start") or "1")[:9]
            number = int(start) if start.isdecimal() else 1
            element.enter_context(tree.open_list(number if name == "ol" else None))
        elif name == "li":
            element.enter_context(tree.open_item())
        elif name == "table":
            element.container, element.grid = element.enter_context(tree.open_table()), Grid(self._repeats)
        elif name in ("tr", "td", "th"):
            self._start_table_part(element)
        elif name in ("details", "fieldset", "blockquote", "aside", "dl"):
            element.container = element.enter_context(tree.open_label(elements.box_label(element.tag), line))
        elif name in ("summary", "legend", "caption") and (
            box := self._nearest("details", "fieldset", "table")
        ):
            if (container := box.container) and tree.is_open(container):
                self._hold(element, lambda text: tree.name(container, text, line))
        elif name == "dt" and (terms := self._nearest("dl")):
            self._hold(element, lambda text: self._define(terms, text, line))
        elif name == "iframe" and (title := element.tag.attributes.get("title")):
            tree.link(element.tag.attributes.get("src") or "#", line, title)
            tree.paragraph(f"[embedded: {title}]", line)
        elif label := elements.box_label(element.tag) or self._tab_names.of(element.tag):
            element.enter_context(tree.open_label(label, line))

    def _hold(self, element: _Element, use: Callable[[str], None]) -> None:
        """Gathers all of the element's text, whatever blocks it has, and gives it to `use`."""

        def release() -> None:
            self._flow.held -= 1
            use(self._flow.take())

        self._flow.held += 1
        element.callback(release)

    def _end_heading(self, text: str, element: _Element) -> None:
        self._flow.in_heading = False
        self._tree.heading(text.strip().rstrip("¶"), int(element.name[1]), element.line)

    def _define(self, terms: _Element, term: str, line: int) -> None:
        if terms.term:
            self._tree.close(terms.term)
        terms.term = self._tree.open_label(term, line)

    def _start_table_part(self, element: _Element) -> None:
        table, row = self._nearest("table"), self._nearest("tr")
        if not table or not (grid := table.grid):
            return
        if element.name == "tr":
            element.callback(self._end_row, element, grid, bool(self._counts["thead"]))
        elif row:
            row.header_cells += element.name == "th"
            row.data_cells += element.name == "td"
            spans = [span_of(element.tag.attributes.get(name)) for name in ("colspan", "rowspan")]
            self._hold(element, lambda text: grid.add(text, *spans))
            element.callback(self._note_boldness, row)

    def _note_boldness(self, row: _Element) -> None:
        row.is_bold &= self._flow.is_bold

    def _end_row(self, row: _Element, grid: Grid, in_head: bool) -> None:
        cells = grid.take_row()
        is_header: bool | None = None
        if in_head or not row.data_cells:
            is_header = True
        elif row.header_cells == 1 and row.data_cells:
            is_header = False  # the row has a name of its own
        self._tree.row(cells, row.line, is_header=is_header, is_bold=row.is_bold)
