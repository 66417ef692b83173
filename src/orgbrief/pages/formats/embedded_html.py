"""Reads the HTML that reStructuredText and AsciiDoc pass through to the browser."""

from orgbrief.pages.formats.embedded import without_elements
from orgbrief.pages.formats.flow import Flow
from orgbrief.pages.formats.html_blocks import HtmlReader
from orgbrief.pages.formats.html_tokens import tokens_of
from orgbrief.pages.hidden import visible_text
from orgbrief.pages.tree import TreeBuilder


def add_html(tree: TreeBuilder, markup: str, first_line: int) -> list[str]:
    """Returns the markup's lines, without what a browser would hide."""
    shown = without_elements(visible_text(markup).text)
    flow = Flow(tree)
    reader = HtmlReader(flow)
    reader.read(tokens_of(shown), first_line)
    reader.close_from(0)
    flow.end_block()
    return shown.split("\n")
