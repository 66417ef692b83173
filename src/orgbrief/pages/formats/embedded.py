"""Takes out what is no prose: encoded data, drawings, scripts and menus. Lines keep their numbers."""

import re

from orgbrief.pages.code_spans import Code, fenced_blocks

LEFT_OUT = "[data left out]"

_DATA_ADDRESS = re.compile(
    r"""data:[\w.+-]++/[\w.+-]++(?:;[\w=.-]++)*+,(?:[^\s"'()<>]{64,}+(?:\n[\w+/=]{40,}+)*+)"""
)
_BASE64 = "[A-Za-z0-9+/]"
# Starting only where a run starts keeps the search linear.
_ENCODED = re.compile(
    rf"(?<!{_BASE64})(?:{_BASE64}{{400,}}+|{_BASE64}{{60,}}+(?:\n[ \t\n]{{0,12}}+{_BASE64}{{60,}}+){{5,}}+"
    rf"(?:\n{_BASE64}*+(?==))?)=*+"
)
_BASE64_AS_A = re.sub(_BASE64.encode(), b"A", bytes(range(256)))
_ELEMENT = re.compile(r"<(/?)(script|style|svg|nav|mxfile|mxGraphModel|head)(?=[\s>])[^<>]*+>", re.IGNORECASE)
_DRAWING_FENCES = ("compressed-json", "excalidraw", "drawio", "tldraw")
_ALONE_AFTER = re.compile(r"[ \t]*+(?:[\n<|]|\Z)")


def without_data(text: str) -> str:
    """For Markdown. Code keeps its elements, which are examples there."""
    text = without_elements(text, Code(text))
    if any(name in text for name in _DRAWING_FENCES):
        drawings = [
            (start, end)
            for start, end, language in fenced_blocks(text)
            if language in _DRAWING_FENCES or '"type": "excalidraw"' in text[start : start + 100]
        ]
        text = _blanked(text, drawings)
    return without_encoded(text)


def without_encoded(text: str) -> str:
    if "data:" in text:
        text = _DATA_ADDRESS.sub(lambda found: "data:" + "\n" * found[0].count("\n"), text)
    shape = text.encode().translate(_BASE64_AS_A)  # many times as fast as the search that it mostly saves
    may_be_encoded = b"A" * 400 in shape or shape.count(b"A" * 60 + b"\n") >= 5
    return _ENCODED.sub(_left_out, text) if may_be_encoded else text


def without_elements(text: str, code: Code | None = None) -> str:
    """An element goes only if it is closed. In Markdown, one that is named within a sentence stays."""
    spans: list[tuple[int, int]] = []
    opened: dict[str, list[int]] = {}
    for tag in _ELEMENT.finditer(text):
        name = tag[2].lower()
        if code is not None and tag.start() in code:
            continue
        if not tag[1]:
            before = text[max(tag.start() - 40, 0) : tag.start()].rstrip(" \t")
            if tag[0].endswith("/>"):
                continue
            if code is None or "=" in tag[0] or not before or before[-1] in "\n>":
                opened.setdefault(name, []).append(tag.start())
        elif opened.get(name) and (code is None or name == "svg" or _ALONE_AFTER.match(text, tag.end())):
            start = opened[name].pop()
            if spans and spans[-1][0] < start < spans[-1][1]:
                continue
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, tag.end()))
    return _blanked(text, spans)


def _left_out(found: re.Match[str]) -> str:
    """A list of checksums or paths, or one very long word, is not encoded data."""
    sample = found[0][:400]
    has_one_case = sample.islower() or sample.isupper()
    if has_one_case and ("\n" in sample or not any(map(str.isdigit, sample))):
        return found[0]
    return LEFT_OUT + "\n" * found[0].count("\n")


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], "\n" * text.count("\n", start, end)]
        done = end
    return "".join([*parts, text[done:]])
