"""The pages that a page links to, and those that link to it."""

from typing import Any

from orgbrief.budget import size, take_while_room
from orgbrief.library.catalog import Catalog
from orgbrief.pages.links import page_stems
from orgbrief.pages.order import reading_order
from orgbrief.tools.answer import Answer
from orgbrief.tools.folders import FolderTree, card_data, card_line

_BYTES_EACH = 3_000


def relations(catalog: Catalog, tree: FolderTree, path: str, today: str) -> Answer:
    """Links resolve among visible pages only, so a withheld page is at neither end of one."""

    def targets(source: str) -> list[str]:
        found = dict.fromkeys(tree.resolver.resolve(source, link) for link in catalog.links(source))
        return [target for target in found if target and target != source]

    def bound(source: str) -> list[tuple[str, str]]:
        terms = catalog.notes(source).get("bound", {}).items()
        return [(term, definer) for term, definer in terms if definer in tree.cards]

    sources = sorted(catalog.linking_to(page_stems(tree.cards[path])), key=reading_order)
    groups = {
        "links_to": [("", target) for target in targets(path)],
        "linked_from": [("", source) for source in sources if path in targets(source)],
        "uses_terms_of": bound(path),
        "terms_used_by": [
            (term, source) for source in sources for term, page in bound(source) if page == path
        ],
    }
    lines = [card_line(tree.cards[path], today)]
    data: dict[str, Any] = card_data(tree.cards[path], today)
    for name, related in groups.items():
        data[name] = [
            card_data(tree.cards[page], today) | ({"term": term} if term else {}) for term, page in related
        ]
        rows = [
            f"- {card_line(tree.cards[page], today)}" + f": {term}" * bool(term) for term, page in related
        ]
        shown = take_while_room(rows, lambda row: size(row) + 1, _BYTES_EACH)
        if rows or "term" not in name:
            lines += [f"{name.replace('_', ' ').capitalize()}:{'' if rows else ' none'}", *shown]
            lines += [f"- and {len(rows) - len(shown)} more"] * (len(shown) < len(rows))
    return Answer("\n".join(lines), data)
