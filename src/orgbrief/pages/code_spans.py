"""Finds the code in Markdown, where markup is only an example, without the cost of parsing the page."""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator

_FENCE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?![^`\n]*+`)|~{3,}+)(.*)", re.MULTILINE
)
# Each starts with a fixed character, which is found many times as fast.
_TICKS = re.compile(r"`(?<!\\`)`*+")
_GAP = re.compile(r"\n[ \t>]*+(?:\n|[-*+#|] )")


class Code:
    """`offset in Code(text)` says whether that character is in a fenced block or between backticks."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._edges: list[int] | None = None

    def __contains__(self, offset: int) -> bool:
        if self._edges is None:
            self._edges = [edge for span in code_ranges(self._text) for edge in span]
        return bisect_right(self._edges, offset) % 2 == 1


def code_ranges(text: str) -> Iterator[tuple[int, int]]:
    prose_start = 0
    for start, end, _ in fenced_blocks(text):
        yield from _spans(text, prose_start, start)
        yield start, end
        prose_start = end
    yield from _spans(text, prose_start, len(text))


def fenced_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each block's start and end, its fences included, and what follows its opening fence."""
    if "```" not in text and "~~~" not in text:
        return
    opening = None
    for fence in _FENCE.finditer(text):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(1), fence.end(), opening[2].strip()
            opening = None
    if opening:
        yield opening.start(1), len(text), opening[2].strip()


def _spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for ticks in _TICKS.finditer(text, start, end):
        if runs and _GAP.search(text, runs[-1][1], ticks.start()):
            yield from _paired(runs)
            runs = []
        runs.append(ticks.span())
    yield from _paired(runs)


def _paired(runs: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Within one paragraph, a run of backticks is closed by the next of the same length."""
    ends_by_length: dict[int, deque[int]] = defaultdict(deque)
    for start, end in runs:
        ends_by_length[end - start].append(end)
    covered = 0
    for start, end in runs:
        later = ends_by_length[end - start]
        later.popleft()
        if start >= covered and later:
            covered = later[0]
            yield start, covered
