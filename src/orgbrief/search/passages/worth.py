"""Turns the worth of single blocks into what each is worth to a reader who needs the whole picture."""

from collections.abc import Iterable

from orgbrief.budget import size
from orgbrief.search.passages.outline import Hit, Outline, Outlines, Place

_DEAD_PAGE_SHARE = 0.5
_SIBLINGS_SHARE = 0.15
_MOST_RELATIVES = 60
_EACH_LATER_RELATIVE = 0.99
_SPEAKS_FOR_ITSELF_BYTES = 40


def weighed(outlines: Outlines, hits: Iterable[Hit], lend: bool) -> list[Hit]:
    """Best first. A lead-in is worth as much as its list, and an item lends a little to the others."""
    found: dict[Place, Hit] = {}
    lent: list[Hit] = []
    for hit in _without_copies(outlines, hits):
        page = outlines[hit.path]
        if page.card.is_dead:
            hit = hit._replace(worth=hit.worth * _DEAD_PAGE_SHARE)
        found[hit.place] = hit
        family = page.family(hit.field)
        if hit.block in family.children:
            lent += _shared(page, hit, family.children[hit.block], hit.worth)
        if lend and 1 < len(group := family.group_of(hit.block)) <= _MOST_RELATIVES:
            lent += _shared(page, hit, group, hit.worth * _SIBLINGS_SHARE)
    best = max(found.values(), key=lambda hit: hit.worth, default=None)
    for hit in lent:
        own = found.get(hit.place, hit._replace(worth=0))
        found[hit.place] = own._replace(worth=own.worth + hit.worth)
    first = best and best.place
    return sorted(found.values(), key=lambda hit: (hit.place != first, -hit.worth))


def _shared(page: Outline, hit: Hit, places: list[int], worth: float) -> list[Hit]:
    """By size, so that a list which does not fit is served from its top and not by its shortest items."""
    blocks = page.fields[hit.field].blocks
    sizes = {place: len(blocks[place].text) + 1 for place in places[:_MOST_RELATIVES]}
    each = worth / sum(sizes.values())
    return [
        Hit(hit.path, hit.field, place, each * length * _EACH_LATER_RELATIVE**rank)
        for rank, (place, length) in enumerate(sizes.items())
    ]


def _without_copies(outlines: Outlines, hits: Iterable[Hit]) -> list[Hit]:
    """Of text that stands in several pages, the copy of the page in force in the earliest source."""
    kept: dict[tuple[str, ...], Hit] = {}

    def standing(hit: Hit) -> tuple[bool, float]:
        return outlines[hit.path].card.is_dead, -hit.worth

    for hit in hits:
        page = outlines[hit.path]
        wording = (*page.headings(hit.field), page.wording(hit).casefold())
        # A few words, such as "Yes.", mean something else in each page.
        if size(page.block(hit).text) < _SPEAKS_FOR_ITSELF_BYTES:
            wording += (hit.path,)
        other = kept.get(wording, hit)
        kept[wording] = min(hit, other, key=standing)._replace(worth=max(hit.worth, other.worth))
    return [*kept.values()]
