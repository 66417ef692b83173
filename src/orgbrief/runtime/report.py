"""Rows of text as a table for the terminal, or as one HTML file that needs nothing else."""

from collections.abc import Container, Iterable
from html import escape

Rows = list[list[str]]
"""The first row names the columns."""

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
p { margin: .3rem 0; overflow-wrap: anywhere; }
svg { display: block; max-width: 54rem; margin: 1.5rem 0; }
.table { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #ddd; text-align: right; vertical-align: top; }
th:first-child, td:first-child { text-align: left; white-space: pre-line; }
.questions td + td, .questions th + th { text-align: center; }
summary { cursor: pointer; }
</style>"""


def html_page(title: str, parts: Iterable[str]) -> str:
    """`parts` are HTML already."""
    name = escape(title)
    return "\n".join([_HEAD, f"<title>{name}</title>", f"<h1>{name}</h1>", *parts, "</html>\n"])


def html_paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(f"<p>{escape(text)}</p>" for text in texts)


def html_table(rows: Rows, style: str = "") -> str:
    def line(tag: str, row: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    lines = "\n".join([line("th", rows[0]), *(line("td", row) for row in rows[1:])])
    return f'<div class="table {style}"><table>\n{lines}\n</table></div>'


def aligned(rows: Rows, text_columns: Container[str]) -> list[str]:
    """The columns named in `text_columns` go to the left, and numbers to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if title in text_columns else str.rjust for title in rows[0]]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()
        for row in rows
    ]
