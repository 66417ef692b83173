"""Takes site generators' tags (Liquid, Hugo, MDX, admonitions) out of Markdown, and leaves code alone."""

import re
from bisect import bisect_right
from collections.abc import Callable

_TAG = re.compile(
    rb"\{%(?:[^%{]|%(?!\})|\{(?!%)){0,2000}+%\}|\{\{[^{}]{0,2000}+\}\}|\{/\*[^{}]{0,2000}?\*/\}|\{[:#][^{}\n]{0,200}+\}"
)
_DIRECTIVE = re.compile(rb"\n[ \t]{0,12}(?::{3,}[ \t]*\w*|!!! \w+|\[\[?_?(?:TOC|toc)_?\]\]?(?!\())")
_MDX_STATEMENT = re.compile(
    rb"\n(?:import (?:\{[^{}]{0,2000}\}|[\w*, {}]{1,200}) from ['\"].*"
    rb"|import ['\"].*|export (?:const|default) .*)"
)
_QUOTED = re.compile(rb"""["']([^"'\n]*)["']""")


def strip_templates(source: bytes, code_ranges: Callable[[bytes], list[tuple[int, int]]]) -> bytes:
    """`source`, which starts with a line break, without the tags. Line numbers stay as they were."""
    for pattern in (_TAG, _DIRECTIVE, _MDX_STATEMENT):
        if pattern.search(source):
            source = _strip(pattern, source, code_ranges(source))
    return source


def _strip(pattern: re.Pattern[bytes], source: bytes, code: list[tuple[int, int]]) -> bytes:
    starts = [start for start, _ in code]

    def replace(tag: re.Match[bytes]) -> bytes:
        nearest = bisect_right(starts, tag.start()) - 1
        if nearest >= 0 and tag.start() < code[nearest][1] - 1:
            return tag[0]
        is_target = source.endswith((b"](", b"]: ", b'href="'), 0, tag.start())
        return (_meaning(tag[0], is_target) if pattern is _TAG else b"") + b"\n" * tag[0].count(b"\n")

    return pattern.sub(replace, source)


def _meaning(tag: bytes, is_target: bool) -> bytes:
    """What a reader would see: the page that a link's tag names, or the one word in `{% channel "x" %}`."""
    quoted: list[bytes] = _QUOTED.findall(tag)
    if is_target:
        words = tag.strip(b"{}%<>- ").split()
        target = quoted[0] if quoted else words[-1] if len(words) > 1 else b""
        return target.replace(b" ", b"%20") if b"://" in target else b"/" * bool(target) + target.lstrip(b"/")
    is_name = (
        len(quoted) == 1 and tag.startswith(b"{%") and b"=" not in tag and not re.search(rb"[/. ]", quoted[0])
    )
    return quoted[0] if is_name else b""
