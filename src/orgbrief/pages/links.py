"""Finds the page that a link leads to: relative, site-absolute or wiki."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from orgbrief.pages.page import WIKI_LINK, Card

_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//")
_PAGE_ENDING = re.compile(r"(?:(?:^|/)(?:-?index|readme))?(?:\.(?:md|markdown|mdx|html?))?$")
_SPACING = str.maketrans(" _", "--")


def _key(path: str) -> str:
    """The same for a file and for each address that a site generator gives it."""
    return _PAGE_ENDING.sub("", posixpath.normpath(path).casefold().translate(_SPACING), 1).strip("/.")


def _last(key: str) -> str:
    return key.rpartition("/")[2]


def _readings(source: str, target: str) -> tuple[list[str], str]:
    """The keys that the link may name exactly, and the key that may be only the end of a page's."""
    is_wiki = target.startswith(WIKI_LINK)
    address = target.removeprefix(WIKI_LINK).partition("#")[0].strip()
    if not is_wiki:
        address = "" if _ELSEWHERE.match(address) else unquote(address.partition("?")[0])
    if not address:
        return [], ""
    beside = _key(posixpath.join(posixpath.dirname(source), address))
    if is_wiki or address.startswith("/"):
        return [beside, _key(address)], _key(address)
    # On a site, `a/b.md` is served as `a/b/`, so its relative links start one level lower.
    return [beside, _key(posixpath.join(_key(source), address))], ""


def link_stems(source: str, target: str) -> set[str]:
    """Words by which to look a link up: it can lead only to a page whose `page_stems` share one."""
    return {_last(key) for key in _readings(source, target)[0]}


def page_stems(card: Card) -> set[str]:
    return {_last(_key(card.path)), _last(_key(card.title))}


class LinkResolver:
    def __init__(self, cards: Iterable[Card]) -> None:
        self._by_key: dict[str, str] = {}
        self._by_last: dict[str, list[str]] = {}
        self._by_title: dict[str, str] = {}
        for card in cards:
            key = _key(card.path)
            self._by_key.setdefault(key, card.path)
            self._by_last.setdefault(_last(key), []).append(key)
            self._by_title.setdefault(_key(card.title), card.path)

    def resolve(self, source: str, target: str) -> str | None:
        exact, ending = _readings(source, target)
        for key in exact:
            if key in self._by_key:
                return self._by_key[key]
        # The site's root may lie above org/ or below it.
        near = [
            key
            for key in self._by_last.get(_last(ending), ())
            if ending and (ending.endswith(f"/{key}") or key.endswith(f"/{ending}"))
        ]
        if near:
            return self._by_key[min(near, key=lambda key: (abs(len(key) - len(ending)), key))]
        return self._by_title.get(ending) if target.startswith(WIKI_LINK) else None
