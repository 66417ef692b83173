"""Packs scored blocks into a budget, as passages that mean what their pages mean."""

from collections.abc import Iterable, Sequence

from orgbrief.search.passages.filling import Filling
from orgbrief.search.passages.outline import Hit, Outlines
from orgbrief.search.passages.selection import Selection
from orgbrief.search.passages.worth import weighed
from orgbrief.search.passages.writing import Passage, render


def pack(
    outlines: Outlines,
    hits: Iterable[Hit],
    budget: int,
    *,
    query: str = "",
    least_worth: float = 0,
    lend: bool = True,
) -> "Packed":
    """The best hit, then those worth most for their bytes, down to `least_worth` for each byte.

    `query` decides whether a link's address is given. With `lend`, an item draws in the rest of its list.
    """
    return Packed(outlines, weighed(outlines, hits, lend), budget, query, least_worth)


class Packed:
    """Corrections first, then whole blocks, each with all that governs it. `text` is within the budget."""

    def __init__(
        self, outlines: Outlines, options: Sequence[Hit], budget: int, query: str, least_worth: float
    ) -> None:
        self.outlines, self._budget, self._query = outlines, budget, query
        self._selection = Selection(outlines, budget, query, lambda _: True)
        self.hits = Filling(outlines, self._selection, options).fill(least_worth)
        """Those that are served, best first."""
        self.paths = self._page_order(self.hits)
        self.passages: list[Passage] = [
            each for path in self.paths for each in self._selection.passages[path]
        ]
        self.text = render(self.passages)

    def only(self, hits: Iterable[Hit]) -> "Packed":
        """The same with fewer hits, and nothing in their place."""
        kept = [*hits]
        return self if kept == self.hits else Packed(self.outlines, kept, self._budget, self._query, 0)

    def key(self, hit: Hit) -> str:
        """Names what is served of a block. Another part of one that was cut has another name."""
        whole = self.outlines.key(hit)
        return f"{whole}:{hit.focus}" if hit.place in self._selection.cut else whole

    @property
    def keys(self) -> list[str]:
        """Of every block that is served, for whatever reason."""
        return [*map(self.key, self._selection.blocks())]

    def _page_order(self, chosen: Sequence[Hit]) -> list[str]:
        """Dead pages last. Among the likely pages, the earlier source first; else the best."""
        worth = dict.fromkeys(self._selection.texts, 0.0)
        for hit in chosen:
            worth[hit.path] = max(worth[hit.path], hit.worth)
        return sorted(worth, key=lambda path: (self.outlines[path].card.is_dead, -worth[path]))
