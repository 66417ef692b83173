"""A bake-off's results as one HTML file that needs nothing else."""

from typing import Any

from orgbrief.bakeoff import charts, tables
from orgbrief.runtime.report import Rows, html_page, html_paragraphs, html_table


def as_html(data: dict[str, Any]) -> str:
    parts = [
        html_paragraphs(tables.preamble(data)),
        "<h2>The folder as it is</h2>",
        html_table(tables.arm_rows(data["arms"])),
        html_paragraphs(tables.silence(data)),
        charts.facts_against_cost(data),
        "<h2>As it grows</h2>",
        html_paragraphs([tables.grid_note(data)]),
        charts.reach_against_pages(data),
        *(
            f"<details><summary>{cell['pages']:,} pages, {cell['free_context']:,} characters of free context"
            f"</summary>{html_table(tables.arm_rows(cell['arms']))}</details>"
            for cell in data["grid"]
        ),
        "<h2>Each question</h2>",
        html_paragraphs(["● the answer is there; ○ only its page is represented."]),
        html_table(_question_rows(data), "questions"),
    ]
    return html_page("orgbrief bake-off", parts)


def _question_rows(data: dict[str, Any]) -> Rows:
    rows = [["question, answer and page", *data["arms"]]]
    for row in data["questions"]:
        marks = (_mark(row, name) for name in data["arms"])
        rows.append([f"{row['question']}\n“{row['answer']}” ({row['file']})", *marks])
    return rows


def _mark(question: dict[str, Any], arm: str) -> str:
    if arm in question["found_by"]:
        return "●"
    return "○" if arm in question["reached_by"] else ""
