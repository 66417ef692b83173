"""Search as a tool: filters, passages, and the notices of withheld pages."""

import re
from collections.abc import Iterable

from orgbrief.budget import clip, size, take_while_room
from orgbrief.library.view import View
from orgbrief.search.engine import Searcher
from orgbrief.search.query.passages import render
from orgbrief.tools.answer import Answer


def search(view: View, query: str, filters: object, budget: int) -> Answer:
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
    passages = searcher.search(query, room, within=within)
    nothing = "No page matches the filters." if within == set() else "No results."
    text = "\n".join([*([render(passages)] if passages else []), *lines]) or clip(nothing, room)
    found = [{"path": passage.path, "line": passage.line, "text": passage.text} for passage in passages]
    paths = list(dict.fromkeys(passage.path for passage in passages))
    if searcher.wants_indexing:
        view.library.start_indexing()
    return Answer(text, {"passages": found, "notices": notices}, paths)


def _about(query: str, notices: Iterable[str]) -> list[str]:
    """The two notices that share most with the query."""
    wanted = _word_starts(query[:1000])
    shared = {notice: len(wanted & _word_starts(notice)) for notice in sorted(notices)}
    return sorted(filter(shared.get, shared), key=lambda notice: -shared[notice])[:2]


def _word_starts(text: str) -> set[str]:
    # Scripts without spaces, from U+2E80 on, count in pairs of characters.
    pairs = re.findall(r"(?=([^\W\0-\u2e7f]{2}))", text)
    return {*pairs, *re.findall(r"\b\w{4,5}", text.casefold())}
