"""A bake-off's results as sentences and rows of text, for the terminal and the report alike."""

from typing import Any

Rows = list[list[str]]


def preamble(data: dict[str, Any]) -> list[str]:
    positive, negative = data["controls"]["positive"], data["controls"]["negative"]
    search = (
        "keywords and the model" if data["model"] == "ready" else f"keywords alone (model: {data['model']})"
    )
    return [
        f"{data['pages']:,} pages and {positive['of']:,} questions. Search used {search}.",
        f"SHA-256 of the questions: {data['questions_sha256']}",
        f"Controls: loading everything finds {positive['count']}, and nothing finds {negative['count']}.",
        *(f"Loading everything missed {missed}" for missed in data["controls"]["missed"]),
        data["caveat"],
        "Pointer + tools is told which page to open, so it is a ceiling and no forecast.",
        "Shares have 95% intervals. Cost is for a session of one question; a token is taken as 4 bytes.",
    ]


def arm_rows(arms: dict[str, dict[str, Any]]) -> Rows:
    rows = [["arm", "reach", "fact", "bytes", "tokens", "profile", "free context"]]
    for name, row in arms.items():
        cost = (f"{row[key]:,}" for key in ("bytes", "tokens"))
        rows.append(
            [
                name,
                _share(row["reach"]),
                _share(row["fact"]),
                *cost,
                *map(_percent, (row["profile"], row["free_context"])),
            ]
        )
    return rows


def silence(data: dict[str, Any]) -> list[str]:
    lines = [f"Silent on off-topic prompts, {name}: {_share(row)}" for name, row in data["silence"].items()]
    return lines or ["Silence on off-topic prompts was not measured (see --off-topic)."]


def grid_note(data: dict[str, Any]) -> str:
    profile = "the folder's own profile" if data["grid_has_own_profile"] else "a stand-in profile"
    return (
        f"The grid takes subsets of the pages (seed {data['seed']}), those with a question first, "
        f"with {profile} and a stand-in free context."
    )


def grid_rows(data: dict[str, Any]) -> Rows:
    cells = data["grid"]
    rows = [
        [
            "pages",
            "arm",
            *(f"free {length:,}" for length in dict.fromkeys(cell["free_context"] for cell in cells)),
        ]
    ]
    for pages in dict.fromkeys(cell["pages"] for cell in cells):
        for name in data["arms"]:
            results = [cell["arms"][name] for cell in cells if cell["pages"] == pages]
            figures = (
                (row["reach"]["share"], row["fact"]["share"], row["profile"], row["free_context"])
                for row in results
            )
            rows.append(
                [
                    f"{pages:,}",
                    name,
                    *(" ".join(f"{_percent(value):>4}" for value in four) for four in figures),
                ]
            )
    return rows


def as_text(data: dict[str, Any]) -> str:
    legend = "Each cell: reach, fact, profile kept, free context kept."
    parts = (
        preamble(data),
        _aligned(arm_rows(data["arms"])),
        silence(data),
        [grid_note(data), legend],
        _aligned(grid_rows(data)),
    )
    return "\n\n".join("\n".join(lines) for lines in parts)


def _aligned(rows: Rows) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if title == "arm" else str.rjust for title in rows[0]]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        for row in rows
    ]


def _share(share: dict[str, Any]) -> str:
    return (
        f"{share['count']}/{share['of']} ({share['low'] * 100:.0f}-{share['high']:.0%})"
        if share["of"]
        else "-"
    )


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"
