"""Where a brief's budget went, and what was cut."""

from typing import Any

from orgbrief.brief.compose import compose
from orgbrief.brief.contents import Contents
from orgbrief.budget import size
from orgbrief.quoting import as_text

_RUNGS = {
    "whole": "every page is there whole",
    "lines": "every page has at least a line",
    "names": "every page is named, but not all have a line",
    "folders": "every top folder is there, but some pages are only counted",
    "pointer": "some top folders are only counted",
}
_ROWS = 40


def explanation(contents: Contents, budget: int) -> dict[str, Any]:
    brief = compose(contents, budget)
    return {
        "text": brief.text,
        "source": contents.source,
        "sources": [source._asdict() for source in contents.sources],
        "budget": budget,
        "bytes": size(brief.text),
        "rung": brief.rung,
        "spent": brief.spent,
        "pages": len(contents.cards),
        "pages_left_out": brief.pages_left_out,
        "fields": sum(card.field_count for card in contents.cards),
        "fields_left_out": brief.fields_left_out,
        "cut": [
            {"path": value.path, "field": value.label, "bytes": size(value.text)}
            for value in brief.values
            if value.is_cut
        ],
        "not_named": [card.path for card in contents.cards if card.path not in brief.named],
        "required_not_whole": list(brief.required_not_whole),
    }


def coverage(data: dict[str, Any]) -> str:
    return (
        f"{data['bytes']:,} of {data['budget']:,} bytes; {_RUNGS[data['rung']]} "
        f"({data['pages'] - data['pages_left_out']:,} of {data['pages']:,} pages named, "
        f"{data['fields'] - data['fields_left_out']:,} of {data['fields']:,} fields given)"
    )


def explanation_text(data: dict[str, Any]) -> str:
    cut = [
        f"{row['bytes']:6,}  {as_text(row['path'])}" + (f": {row['field']}" if row["field"] else "")
        for row in data["cut"]
    ]
    lines = [f"The brief from {data['source']}: {coverage(data)}.", "", "Bytes spent:"]
    lines += [f"{spent:6,}  {part}" for part, spent in data["spent"].items() if spent]
    for title, rows in (
        ("Required, but too long", [f"  {as_text(path)}" for path in data["required_not_whole"]]),
        ("Cut, to bytes", cut),
        ("Not named", [f"  {as_text(path)}" for path in data["not_named"]]),
    ):
        if rows:
            lines += ["", f"{title}:", *rows[:_ROWS]]
        if len(rows) > _ROWS:
            lines.append(f"  and {len(rows) - _ROWS:,} more (--json has all)")
    return "\n".join(lines)
