"""The visible pages by folder, and a folder's listing in parts of bounded size."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from orgbrief.budget import clip, counted, size, take_while_room
from orgbrief.errors import RefusedError
from orgbrief.pages.links import LinkResolver
from orgbrief.pages.page import Card
from orgbrief.quoting import as_text
from orgbrief.tools.answer import Answer

_LISTING_BYTES = 6_000
_DESCRIPTION_BYTES = 160

_Entry = tuple[str, dict[str, Any], str]


class FolderTree:
    def __init__(self, cards: Sequence[Card]) -> None:
        self.cards = {card.path: card for card in cards}
        self._pages: dict[str, list[Card]] = {}
        for card in cards:
            self._pages.setdefault(_parent(card.path), []).append(card)
        self.counts = Counter({"": 0})
        """For each folder, the pages in and below it."""
        for folder, pages in self._pages.items():
            self.counts.update(dict.fromkeys(_lineage(folder), len(pages)))

    @cached_property
    def resolver(self) -> LinkResolver:
        return LinkResolver(self.cards.values())

    def listing(self, folder: str, notices: dict[str, str], today: str, offset: int) -> Answer:
        entries = islice(self._entries(folder, notices, today), offset, None)
        shown = take_while_room(
            entries, lambda entry: min(size(entry[2]) + 1, _LISTING_BYTES), _LISTING_BYTES
        )
        if offset and not shown:
            raise RefusedError("missing", f"There is nothing at offset {offset}.")
        has_more = any(islice(self._entries(folder, notices, today), offset + len(shown), None))
        count = self.counts[folder]
        lines = [f"{as_text(folder or 'org')}/: {counted(count, 'page')}", *(line for _, _, line in shown)]
        if has_more:
            lines.append(f"[Go on with offset={offset + len(shown)}.]")
        data: dict[str, Any] = {"folder": folder, "page_count": count}
        for kind in ("folders", "pages", "notices"):
            data[kind] = [item for its_kind, item, _ in shown if its_kind == kind]
        return Answer("\n".join(lines), data | {"next_offset": offset + len(shown) if has_more else None})

    def _entries(self, folder: str, notices: dict[str, str], today: str) -> Iterator[_Entry]:
        for path, count in self.counts.items():
            if path and _parent(path) == folder:
                yield (
                    "folders",
                    {"path": path, "page_count": count},
                    f"{as_text(path)}/ ({counted(count, 'page')})",
                )
        for card in self._pages.get(folder, ()):
            about = clip(card.description or card.opening, _DESCRIPTION_BYTES)
            item = card_data(card, today) | {"description": about}
            yield "pages", item, card_line(card, today) + (f": {about}" if about else "")
        # A folder with only withheld pages is not named, so its notices show in the one above.
        here = {
            notice
            for path, notice in notices.items()
            if next(above for above in _lineage(_parent(path)) if above in self.counts) == folder
        }
        for notice in sorted(here):
            yield "notices", {"notice": notice}, f"Withheld: {notice}"


def card_line(card: Card, today: str) -> str:
    return f"{as_text(card.path)} ({card.title}){card.marks(today)}"


def card_data(card: Card, today: str) -> dict[str, Any]:
    return {"path": card.path, "title": card.title, "marks": card.marks(today).strip()}


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _lineage(folder: str) -> Iterator[str]:
    """The folder, then each above it."""
    while folder:
        yield folder
        folder = _parent(folder)
    yield ""
