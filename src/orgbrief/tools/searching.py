"""Search as a tool: filters, passages, and the notices of withheld pages."""

import re
from collections.abc import Iterable

from orgbrief.budget import clip, size, take_while_room
from orgbrief.library.empty_searches import keep_empty_search
from orgbrief.library.view import View
from orgbrief.search.engine import Searcher
from orgbrief.search.passages.outline import Outlines
from orgbrief.search.passages.writing import Passage
from orgbrief.search.query.retrieval import Found
from orgbrief.tools.answer import Answer


def search(view: View, query: str, filters: object, budget: int | None) -> Answer:
    budget = budget or view.settings.passage_budget
    rules = None
    if filters is not None:
        from orgbrief.tools.filters import checked, matching

        rules = checked(filters)

    catalog, searcher = view.catalog, Searcher(view)
    within = matching(catalog, rules) if rules else None
    about = [] if rules else _about(query, catalog.notices().values())
    notices = take_while_room(about, lambda notice: size(f"Withheld: {notice}\n"), budget // 4)
    lines = [f"Withheld: {notice}" for notice in notices]
    room = budget - 1 - sum(size(line) + 1 for line in lines)  # a command ends with a line break
    found = searcher.find(query, room, within=within)
    packed = found.packed(Outlines(view), room)
    if packed.text:
        lines.insert(0, packed.text)
    if not found.candidates:
        keep_empty_search(view.library, query)
    if searcher.wants_indexing:
        view.library.start_indexing()
    text = "\n".join(lines) or clip(_why_nothing(found, within), room)
    return Answer(text, {"passages": [*map(_as_data, packed.passages)], "notices": notices}, packed.paths)


def _why_nothing(found: Found, within: set[str] | None) -> str:
    if within == set():
        return "No page matches the filters."
    return "There are results, but none fits this budget." if found.candidates else "No results."


def _as_data(passage: Passage) -> dict[str, object]:
    return passage._asdict() | {"marks": passage.marks.strip()}


def _about(query: str, notices: Iterable[str]) -> list[str]:
    """The two notices that share most with the query."""
    wanted = _word_starts(query[:1000])
    shared = {notice: len(wanted & _word_starts(notice)) for notice in sorted(notices)}
    return sorted(filter(shared.get, shared), key=lambda notice: -shared[notice])[:2]


def _word_starts(text: str) -> set[str]:
    # Scripts without spaces, from U+2E80 on, count in pairs of characters.
    pairs = re.findall(r"(?=([^\W\0-\u2e7f]{2}))", text)
    return {*pairs, *re.findall(r"\b\w{4,5}", text.casefold())}
