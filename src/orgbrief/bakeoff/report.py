"""A bake-off's results as one HTML file that needs nothing else."""

from collections.abc import Iterable
from html import escape
from typing import Any

from orgbrief.bakeoff import charts, tables

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>orgbrief bake-off</title>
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
</style>
<h1>orgbrief bake-off</h1>"""


def as_html(data: dict[str, Any]) -> str:
    parts = [
        _HEAD,
        _paragraphs(tables.preamble(data)),
        "<h2>The folder as it is</h2>",
        _table(tables.arm_rows(data["arms"])),
        _paragraphs(tables.silence(data)),
        charts.facts_against_cost(data),
        "<h2>As it grows</h2>",
        _paragraphs([tables.grid_note(data)]),
        charts.reach_against_pages(data),
        *(
            f"<details><summary>{cell['pages']:,} pages, {cell['free_context']:,} characters of free context"
            f"</summary>{_table(tables.arm_rows(cell['arms']))}</details>"
            for cell in data["grid"]
        ),
        "<h2>Each question</h2>",
        _paragraphs(["● the answer is there; ○ only its page is represented."]),
        _table(_question_rows(data), "questions"),
    ]
    return "\n".join(parts) + "\n</html>\n"


def _question_rows(data: dict[str, Any]) -> tables.Rows:
    rows = [["question, answer and page", *data["arms"]]]
    for row in data["questions"]:
        marks = (
            "●" if name in row["found_by"] else "○" * (name in row["reached_by"]) for name in data["arms"]
        )
        rows.append([f"{row['question']}\n“{row['answer']}” ({row['file']})", *marks])
    return rows


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(f"<p>{escape(text)}</p>" for text in texts)


def _table(rows: tables.Rows, style: str = "") -> str:
    def line(tag: str, row: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    lines = "\n".join([line("th", rows[0]), *(line("td", row) for row in rows[1:])])
    return f'<div class="table {style}"><table>\n{lines}\n</table></div>'
