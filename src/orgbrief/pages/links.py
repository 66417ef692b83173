"""Finds the page that a link leads to: relative, site-absolute, wiki, or into another source."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol
from urllib.parse import unquote

from orgbrief.pages.order import kind_of, without_suffix
from orgbrief.pages.page import WIKI_LINK, Card, Field

_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//")
_INDEX_NAME = re.compile(r"(?:^|/)(?:-?index|readme)$")
_SPACING = str.maketrans(" _", "--")
# How GitHub, GitLab, Bitbucket and Gitea address a file: the repository, a view, a ref, and the path.
_FILE_ON_THE_WEB = re.compile(
    r"https?://(.+?)/(?:-/)?(?:blob|tree|raw|src(?:/(?:branch|tag|commit))?)/([^?#]+)", re.IGNORECASE
)
_GIT_ADDRESS = re.compile(r"(?:[\w+]+://)?(?:[^@/]*@)?([^:/]+)(?::\d+(?=/))?[:/]+(.*?)(?:\.git)?/*")
_WIKI_LINK_IN_VALUE = re.compile(r"\[\[([^\[\]|]+)[^\[\]]*\]\]|\]\(([^()\s]+)\)")
_RECORD_NUMBER = re.compile(r"(?:[A-Za-z]{1,8}[ #-]{0,2})?(\d{1,5})\b")
_MOST_REF_PARTS = 4


class Mount(Protocol):
    """What links need to know of a source."""

    prefix: str
    root: str
    address: str
    folder: str


def page_links(fields: Sequence[Field], header: Mapping[str, Sequence[str]]) -> list[str]:
    """All of a page's link targets as written, those in its front matter first."""
    in_header = [
        WIKI_LINK + wiki if wiki else target
        for values in header.values()
        for value in values
        for wiki, target in _WIKI_LINK_IN_VALUE.findall(value)
    ]
    return [*in_header, *(link for field in fields for link in field.links)]


def link_stems(source: str, target: str) -> set[str]:
    """Words by which to look a link up: it can lead only to a page whose `page_stems` share one."""
    if on_the_web := _FILE_ON_THE_WEB.match(target):
        return {_last(_key(unquote(on_the_web[2]))), _index_stem(on_the_web[2])} - {""}
    if not local_address(target):
        return set()
    stems = {_last(key) for key in _readings(source, target)[0]}
    return stems | ({_index_stem(target)} - {""})


def page_stems(card: Card) -> set[str]:
    return {_last(_key(card.path)), _last(_key(card.title))} | ({_index_stem(card.path)} - {""})


def is_file_on_the_web(target: str) -> bool:
    return bool(_FILE_ON_THE_WEB.match(target))


def local_address(target: str) -> str:
    """The path in a link, decoded, without its anchor. Empty for a web address, or a link within its page."""
    if target.startswith(WIKI_LINK):
        return target.removeprefix(WIKI_LINK).partition("#")[0].strip().rstrip("\\")
    return "" if _ELSEWHERE.match(target) else unquote(target.partition("#")[0].strip().partition("?")[0])


class LinkResolver:
    def __init__(self, cards: Iterable[Card], mounts: Sequence[Mount] = ()) -> None:
        self._mounts = mounts
        self._paths: set[str] = set()
        self._by_key: dict[str, str] = {}
        self._by_last: dict[str, list[str]] = {}
        self._by_title: dict[str, str] = {}
        self._by_number: dict[tuple[str, int], list[str]] = {}
        for card in cards:
            key = _key(card.path)
            self._paths.add(card.path)
            self._by_key.setdefault(key, card.path)
            self._by_last.setdefault(_last(key), []).append(key)
            self._by_title.setdefault(_key(card.title), card.path)
            if card.number is not None:
                self._by_number.setdefault((records_folder(card.path), card.number), []).append(card.path)

    def resolve(self, source: str, target: str) -> str | None:
        if on_the_web := _FILE_ON_THE_WEB.match(target):
            return self._in_git_source(on_the_web[1], unquote(on_the_web[2]))
        if not (address := local_address(target)):
            return None
        home = self._mount_of(source)
        prefix = home.prefix if home else ""
        as_written = posixpath.normpath(posixpath.join(posixpath.dirname(source), address))
        if home and (on_disk := self._on_disk(home, source, address)):
            return on_disk
        if as_written in self._paths:
            return as_written
        exact, ending = _readings(source, target)
        if ending:  # a site's root is the source's own, before any other's
            exact.insert(0 if address.startswith("/") else 1, _key(prefix + address.lstrip("/")))
        elif any(mount.prefix and address.startswith(mount.prefix) for mount in self._mounts):
            exact.append(_key(address))
        for key in exact:
            if key in self._by_key:
                return self._by_key[key]
        return self._by_ending(ending, prefix) or (
            self._by_title.get(ending) if target.startswith(WIKI_LINK) else None
        )

    def successor(self, card: Card) -> str | None:
        """The page that replaces this one, if it is served."""
        name = card.successor
        if on_the_web := _FILE_ON_THE_WEB.match(name):  # a page of a git source, or else of this very folder
            found = self.resolve(card.path, name) or self.resolve(card.path, _last(on_the_web[2]))
            return found if found != card.path else None
        found = name if name in self._paths else None
        if not found and (kind_of(name) or "/" in name):
            found = self.resolve(card.path, f"/{name}")
        if not found and (numbered := _RECORD_NUMBER.match(name.rpartition("/")[2])):
            found = self.record(card.path, int(numbered[1]))
        found = found or self.resolve(card.path, WIKI_LINK + name)
        return found if found != card.path else None

    def record(self, beside: str, number: int) -> str | None:
        """The one record with this number in the same folder as the page `beside`."""
        records = self._by_number.get((records_folder(beside), number), [])
        return records[0] if len(records) == 1 else None

    def _by_ending(self, ending: str, prefix: str) -> str | None:
        """The site's root may lie above the source's folder or below it."""
        own = _key(prefix) + "/" if prefix else ""
        near = [
            key
            for key in self._by_last.get(_last(ending), ())
            if ending and (ending.endswith(f"/{key.removeprefix(own)}") or key.endswith(f"/{ending}"))
        ]
        if not near:
            return None
        return self._by_key[
            min(near, key=lambda key: (not key.startswith(own), abs(len(key) - len(ending)), key))
        ]

    def _mount_of(self, path: str) -> Mount | None:
        fitting = (mount for mount in self._mounts if path.startswith(mount.prefix))
        return max(fitting, key=lambda mount: len(mount.prefix), default=None)

    def _on_disk(self, home: Mount, source: str, address: str) -> str | None:
        """Where a relative link leaves its source's folder for another's, as from docs/adr to org."""
        if ".." not in address:
            return None
        folder = posixpath.dirname(source.removeprefix(home.prefix))
        file = os.path.normpath(os.path.join(home.root, folder, address))
        for mount in self._mounts:
            if mount is not home and file.startswith(os.path.join(mount.root, "")):
                inside = file[len(mount.root) :].replace(os.sep, "/").lstrip("/")
                if found := self._by_key.get(_key(mount.prefix + inside)):
                    return found
        return None

    def _in_git_source(self, repository: str, ref_and_path: str) -> str | None:
        """A branch's name may hold slashes, so each place where it could end is tried."""
        parts = ref_and_path.split("/")
        for mount in self._mounts:
            if mount.address and _repository_key(mount.address) == _repository_key(f"https://{repository}"):
                folder = f"{mount.folder.strip('/')}/".lstrip("./")
                for length in range(1, _MOST_REF_PARTS + 1):
                    path = "/".join(parts[length:]) + "/"
                    inside = mount.prefix + path.removeprefix(folder).rstrip("/")
                    is_inside = path.startswith(folder) and (path != "/" or length == 1)
                    if is_inside and (found := self._by_key.get(_key(inside))):
                        return found
        return None


@lru_cache(maxsize=1024)  # many pages link to the same few
def _key(path: str) -> str:
    """The same for a file and for each address that a site generator gives it."""
    name = without_suffix(posixpath.normpath(path)).casefold().translate(_SPACING)
    return _INDEX_NAME.sub("", name).strip("/.")


def _last(key: str) -> str:
    return key.rpartition("/")[2]


def _index_stem(path: str) -> str:
    """A source's top page goes by its prefix here, and by its folder's name in links from outside."""
    name = without_suffix(path.partition("#")[0]).casefold().translate(_SPACING)
    return "index" if _INDEX_NAME.search(name) else ""


def records_folder(path: str) -> str:
    """A record may be the index page of a folder of its own."""
    return _key(path).rpartition("/")[0]


def _repository_key(address: str) -> str:
    """The same for a repository's web address and for each way to clone it."""
    found = _GIT_ADDRESS.fullmatch(address[:500].casefold())
    return f"{found[1].removeprefix('www.')}/{found[2]}" if found else address


def _readings(source: str, target: str) -> tuple[list[str], str]:
    """The keys that the link may name exactly, and the key that may be only the end of a page's."""
    if not (address := local_address(target)):
        return [], ""
    beside = _key(posixpath.join(posixpath.dirname(source), address))
    if target.startswith(WIKI_LINK) or address.startswith("/"):
        return [beside, _key(address)], _key(address)
    # On a site, `a/b.md` is served as `a/b/`, so its relative links start one level lower.
    return [beside, _key(posixpath.join(_key(source), address))], ""
