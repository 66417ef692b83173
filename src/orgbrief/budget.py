"""Spending a byte budget: breadth-first selection, and max-min fair values cut at a word."""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

MARK = "…"
SHORTEST_CUT = 60
# From U+2E80 on come the scripts without spaces, where any character ends a word.
_WORD = re.compile(r"\s*(?:[^\s\u2e80-\U0010ffff]{1,60}|\S)")


def size(text: str) -> int:
    return len(text.encode())


def counted(count: int, noun: str) -> str:
    """Such as "1 page" or "12 pages"."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def clip(text: str, room: int) -> str:
    """`text` in at most `room` bytes: whole, or cut at a word and marked."""
    if len(text) <= room and size(text) <= room:
        return text
    kept = text[:room].encode()[: max(room - size(MARK), 0)].decode(errors="ignore")
    if not text[len(kept)].isspace() and " " in kept[-30:]:
        kept = kept.rpartition(" ")[0]
    return kept.rstrip() + MARK if room >= size(MARK) else ""


def breadth_first(pages: Iterable[Iterable[T]]) -> Iterator[T]:
    """Every page's first item, then every page's second, and so on. Reads no further than it is asked."""
    remaining: Iterable[Iterator[T]] = map(iter, pages)
    while remaining:
        unfinished = []
        for page in remaining:
            for item in page:
                yield item
                unfinished.append(page)
                break
        remaining = unfinished


def take_while_room(items: Iterable[T], cost: Callable[[T], int], room: int) -> list[T]:
    taken = []
    for item in items:
        room -= cost(item)
        if room < 0:
            break
        taken.append(item)
    return taken


def least_size(text: str, characters: int = SHORTEST_CUT) -> int:
    """The bytes that `text` takes when it is cut as short as is allowed."""
    return next(_cuts(text, characters))[0]


def share_fairly(texts: Sequence[str], room: int) -> list[str]:
    """The texts in `room` bytes, which must hold their least sizes. The shortest always grows next."""
    if sum(map(size, texts)) <= room:
        return list(texts)
    cuts = [_cuts(text, SHORTEST_CUT) for text in texts]
    chosen = [next(options) for options in cuts]
    room -= sum(used for used, _ in chosen)
    growing = [(used, number) for number, (used, _) in enumerate(chosen)]
    heapq.heapify(growing)
    while growing:
        used, number = heapq.heappop(growing)
        longer = next(cuts[number], None)
        if longer and longer[0] - used <= room:
            room -= longer[0] - used
            chosen[number] = longer
            heapq.heappush(growing, (longer[0], number))
    return [
        text[:end] + MARK if end < len(text) else text for text, (_, end) in zip(texts, chosen, strict=True)
    ]


def _cuts(text: str, characters: int) -> Iterator[tuple[int, int]]:
    """Each way to give `text`, from shortest to whole, as (bytes with the mark, characters kept)."""
    whole, used, mark = size(text), 0, size(MARK)
    for word in _WORD.finditer(text):
        used += size(word[0])
        if used + mark >= whole:
            break
        if word.end() >= characters:
            yield used + mark, word.end()
    yield whole, len(text)
