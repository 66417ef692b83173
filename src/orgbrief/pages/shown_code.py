"""Finds the code in Markdown, where a comment is an example that the page shows.

It asks a full parser, because prose that is taken for code here would have its comments served.
"""

import re

import pyromark

_MAY_HOLD_CODE = re.compile(r"`|~~~|\n    |\n\t|\A    ")
# The indented text under a warning, a tab or a tag is prose, though plain Markdown takes it for code.
_NESTED_PROSE = re.compile(
    rb"^(?:!!!|\?\?\?|===|:::|<[A-Za-z]|\{[%{]).*\n(?:[ \t]*\n|(?:  |\t).*\n?)+", re.MULTILINE
)
_INDENT = re.compile(rb"^[ \t]+", re.MULTILINE)
_SHOWN_AS_WRITTEN = re.compile(
    r"\{%-? *(raw|highlight)\b(?:(?!\{%-? *(?:end)?\1\b).)*+\{%-? *end\1|"
    r"\{\{< *highlight\b(?:(?!\{\{< */?highlight).)*+\{\{< */highlight|"
    r"<(pre|code)\b[^<>]*>(?:(?!</?\2\b).)*+</\2>",
    re.DOTALL,
)
_TEMPLATE_TAG_START = re.compile(r"\{|%%")


def shown_code(markdown: str) -> list[tuple[int, int]]:
    """The start and end of each piece of code, in order and without overlap."""
    spans = _markdown_code(markdown) if _MAY_HOLD_CODE.search(markdown) else []
    for block in _SHOWN_AS_WRITTEN.finditer(markdown):
        if block[1] == "raw" or block[2]:  # a template's own tags are shown; an HTML comment is still hidden
            spans += [tag.span() for tag in _TEMPLATE_TAG_START.finditer(markdown, *block.span())]
        else:
            spans.append(block.span())
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _markdown_code(markdown: str) -> list[tuple[int, int]]:
    # One byte for each character, so that the parser's offsets are offsets in `markdown`.
    source = _NESTED_PROSE.sub(_unindented, markdown.encode("ascii", "replace"))
    return [
        (span["start"], span["end"])
        for event, span in pyromark.events_with_range(source.decode())
        if isinstance(event, dict) and ("Code" in event or _starts_code_block(event.get("Start")))
    ]


def _starts_code_block(tag: object) -> bool:
    return isinstance(tag, dict) and "CodeBlock" in tag


def _unindented(nested: re.Match[bytes]) -> bytes:
    """Line breaks stand in for the indent, which keeps every offset."""
    return _INDENT.sub(lambda indent: b"\n" * len(indent[0]), nested[0])
