"""Packs the rules for a step or a change into a budget. The hook, the tool and the command share it."""

from collections.abc import Sequence
from typing import NamedTuple

from orgbrief.budget import clip, size
from orgbrief.errors import BusyError
from orgbrief.library.declarations import Declaration
from orgbrief.library.view import View
from orgbrief.quoting import as_text
from orgbrief.rules.inference import hits_within, inferred_hits
from orgbrief.rules.prescribing import is_front_matter
from orgbrief.rules.topics import Topic
from orgbrief.search.engine import Searcher
from orgbrief.search.passages.outline import Hit, Outlines, Place
from orgbrief.search.passages.packing import Packed, pack

_REQUIRED_WORTH = 10
_EACH_LATER_BLOCK = 0.99
_MOST_BLOCKS_OF_A_PAGE = 150
_MOST_HITS = 150
_NAMES_BYTES = 400
_NOT_WHOLE = "\nLeft out: some or all of {}. Read that with org_read before you go on."
# A rule of 200 bytes is worth giving at a chance of 1 in 500.
_LEAST_CHANCE_A_BYTE = 1e-5


class Declared(NamedTuple):
    packed: Packed
    in_part: list[str]
    """The pages that did not fit whole."""

    @property
    def text(self) -> str:
        names = clip(", ".join(map(as_text, self.in_part)), _NAMES_BYTES)
        return (self.packed.text + (_NOT_WHOLE.format(names) if names else "")).strip()


class Gatherer:
    def __init__(self, view: View) -> None:
        self.outlines = Outlines(view)
        self.searcher = Searcher(view)

    def declared(self, pages: Sequence[Declaration], topic: Topic | None, budget: int) -> Declared:
        """The pages whole or, where they do not fit, what bears most on `topic`."""
        blocks = {page.path: self._blocks_of(page.path) for page in pages}
        every_block = [hit for hits in blocks.values() for hit in hits]
        if sum(size(self.outlines[hit.path].block(hit).text) for hit in every_block) <= budget:
            whole = pack(self.outlines, every_block, budget)
            if not self._in_part(whole, blocks):
                return Declared(whole, [])
        chances = self._chances(topic, [*blocks])
        hits = [hit for page in pages for hit in _weighted(page, blocks[page.path], chances)]
        packed = pack(self.outlines, hits, budget - _NAMES_BYTES - size(_NOT_WHOLE))
        return Declared(packed, self._in_part(packed, blocks))

    def inferred(self, topic: Topic) -> list[Hit]:
        return inferred_hits(self.searcher, self.outlines, topic)

    def packed(self, hits_of_topics: Sequence[Sequence[Hit]], budget: int, thrift: float = 1) -> Packed:
        """A block that bears on several files is worth what it is to the one that it bears on most.

        `thrift` is how many times likelier than usual a rule must be.
        """
        best: dict[Place, Hit] = {}
        for hit in sorted((hit for hits in hits_of_topics for hit in hits), key=lambda hit: -hit.worth):
            best.setdefault(hit.place, hit)
        likeliest = [*best.values()][: max(_MOST_HITS, budget // 50)]
        return pack(self.outlines, likeliest, budget, least_worth=_LEAST_CHANCE_A_BYTE * thrift, lend=False)

    def _blocks_of(self, path: str) -> list[Hit]:
        page = self.outlines[path]
        return [hit for hit in page.hits() if not is_front_matter(page, hit)]

    def _chances(self, topic: Topic | None, paths: list[str]) -> dict[Place, float]:
        try:
            hits = hits_within(self.searcher, self.outlines, topic, paths) if topic else []
        except BusyError:
            hits = []  # a declared page does not wait for the index
        return {hit.place: hit.worth for hit in hits}

    def _in_part(self, packed: Packed, blocks: dict[str, list[Hit]]) -> list[str]:
        served = set(packed.keys)
        return [path for path, hits in blocks.items() if not served.issuperset(map(self.outlines.key, hits))]


def _weighted(page: Declaration, blocks: list[Hit], chances: dict[Place, float]) -> list[Hit]:
    """Each page is worth the same, so a short one comes whole. With nothing to go by, its top comes first."""
    worths = [chances.get(hit.place, 0) + _EACH_LATER_BLOCK**rank / 1000 for rank, hit in enumerate(blocks)]
    scale = (_REQUIRED_WORTH if page.required else 1) / sum(worths)
    hits = [hit._replace(worth=worth * scale) for hit, worth in zip(blocks, worths, strict=True)]
    return sorted(hits, key=lambda hit: -hit.worth)[:_MOST_BLOCKS_OF_A_PAGE]
