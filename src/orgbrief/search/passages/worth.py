"""Turns the worth of single blocks into what each is worth to a reader who needs the whole picture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from orgbrief.budget import size
from orgbrief.pages.page import Block
from orgbrief.search.passages.neighbours import qualified_by
from orgbrief.search.passages.outline import Hit, Outlines, Place

_DEAD_PAGE_SHARE = 0.5
_SIBLINGS_SHARE = 0.3
# "Do the following:" with nothing after it is served only where it may be the answer itself.
_LEAST_SHARE_TO_DANGLE = 0.3
_MOST_RELATIVES = 60
# Each block that is taken has its page's passages measured again, so their number is kept in bounds.
_MOST_BLOCKS = 400
_EACH_LATER_RELATIVE = 0.99
_SPEAKS_FOR_ITSELF_BYTES = 40


def weighed(outlines: Outlines, hits: Iterable[Hit], lend: bool) -> list[Hit]:
    """Best first. A lead-in lends its worth to its list, a rule to its exception, an item to the others."""
    found: dict[Place, Hit] = {}
    lent: dict[tuple[str, int, tuple[int, ...]], float] = defaultdict(float)
    for hit in _without_copies(outlines, hits):
        page = outlines[hit.path]
        if page.card.is_dead:
            hit = hit._replace(worth=hit.worth * _DEAD_PAGE_SHARE)
        found[hit.place] = hit
        family = page.family(hit.field)
        if children := family.children.get(hit.block):
            lent[hit.path, hit.field, tuple(children[:_MOST_RELATIVES])] += hit.worth
        if lend and 1 < len(group := family.group_of(hit.block)) <= _MOST_RELATIVES:
            lent[hit.path, hit.field, tuple(group)] += hit.worth * _SIBLINGS_SHARE
        if lend and (following := qualified_by(page.fields[hit.field].blocks, hit.block)):
            lent[hit.path, hit.field, (following,)] += hit.worth
    best = max(found, key=lambda place: found[place].worth, default=None)
    for (path, field, places), worth in lent.items():
        for block, share in _shares(outlines[path].fields[field].blocks, places):
            own = found.get((path, field, block))
            found[path, field, block] = Hit(
                path, field, block, worth * share + (own.worth if own else 0), own.focus if own else 0
            )
    least_to_dangle = found[best].worth * _LEAST_SHARE_TO_DANGLE if best else 0
    useful = [
        hit
        for hit in found.values()
        if hit.worth >= least_to_dangle or not outlines[hit.path].family(hit.field).is_dangling(hit.block)
    ]
    return sorted(useful, key=lambda hit: (hit.place != best, -hit.worth))[:_MOST_BLOCKS]


def _shares(blocks: Sequence[Block], places: Sequence[int]) -> Iterator[tuple[int, float]]:
    """By size, so that a list which does not fit is served from its top and not by its shortest items."""
    whole = sum(len(blocks[place].text) + 1 for place in places)
    for rank, place in enumerate(places):
        yield place, (len(blocks[place].text) + 1) / whole * _EACH_LATER_RELATIVE**rank


def _without_copies(outlines: Outlines, hits: Iterable[Hit]) -> list[Hit]:
    """Of text that stands in several pages, the copy of the page in force in the earliest source."""
    kept: dict[tuple[str, ...], Hit] = {}

    def standing(hit: Hit) -> tuple[bool, int, float]:
        return outlines[hit.path].card.is_dead, outlines.precedence(hit.path), -hit.worth

    for hit in hits:
        page = outlines[hit.path]
        wording: tuple[str, ...] = (page.trail(hit.field), page.wording(hit).casefold())
        # A few words, such as "Yes.", mean something else in each page.
        if size(page.block(hit).text) < _SPEAKS_FOR_ITSELF_BYTES:
            wording += (hit.path,)
        other = kept.get(wording, hit)
        kept[wording] = min(hit, other, key=standing)._replace(worth=max(hit.worth, other.worth))
    return [*kept.values()]
