"""Leaves out of passages what an agent has in its context already."""

from collections.abc import Iterable

from orgbrief.budget import size
from orgbrief.context.session import Session
from orgbrief.corrections.active import Served
from orgbrief.search.passages.outline import Hit, Outlines
from orgbrief.search.passages.packing import Packed

_SPEAKS_FOR_ITSELF_BYTES = 40


def unseen(outlines: Outlines, hits: Iterable[Hit], session: Session) -> list[Hit]:
    """The hits that were not given before, neither as a passage nor whole in a brief."""
    had, briefs = session.claimed(), _plain(" ".join(session.briefs()))

    def is_in_a_brief(hit: Hit) -> bool:
        page = outlines[hit.path]
        line, text = page.block(hit)[:2]
        # A correction is repeated where it matters, since the brief may hold the old text too.
        if outlines.corrections.leading([Served(hit.path, line, text)]):
            return False
        # A few words, such as "Yes.", may be in the brief for another reason. What is around them tells.
        if size(text) < _SPEAKS_FOR_ITSELF_BYTES:
            blocks = page.fields[hit.field].blocks[max(hit.block - 2, 0) : hit.block + 3]
            return (
                all(_plain(block.text) in briefs for block in blocks)
                and _plain(page.fields[hit.field].heading) in briefs
            )
        return _plain(text) in briefs

    def was_given(hit: Hit) -> bool:
        key = outlines.key(hit)
        return key in had or f"{key}:{hit.focus}" in had

    return [hit for hit in hits if not was_given(hit) and not is_in_a_brief(hit)]


def claimed(packed: Packed, session: Session) -> Packed:
    """Records the passages as given, less what was given before or by a hook that runs at the same time."""
    mine = session.claim(packed.keys) if packed.hits else None
    return packed if mine is None else packed.only(hit for hit in packed.hits if packed.key(hit) in mine)


def _plain(text: str) -> str:
    """The brief has its own spacing, and puts code in backticks."""
    return "".join(text.replace("`", "").split())
