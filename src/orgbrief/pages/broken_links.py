"""Finds links that lead nowhere. One that a site generator may resolve is given the benefit of the doubt."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote

from orgbrief.budget import clip
from orgbrief.pages.links import LinkResolver, Mount, local_address
from orgbrief.pages.order import kind_of, without_suffix
from orgbrief.pages.page import WIKI_LINK, Finding, Page, heading_key

FileExists = Callable[[str, str], bool]
"""Given a page's path and a path relative to its folder: whether a file or folder is there, served or not."""

_ADDRESS_KEYS = ("permalink", "slug", "url", "id", "alias", "aliases", "redirect_from", "redirect-from")
_FILLED_IN_LATER = re.compile(r"[{}$<>*]|^[@~]")
_MADE_BY_THE_SITE = re.compile(r"top|_top|main|content|toc|L\d+.*|fn(?:ref)?[:-]?\w+|[\^:/!].*|tab/.*|.*=.*")
_PULLS_TEXT_IN = re.compile(
    r"\{%-? *include|\{\{[<%] *(?:include|readfile)|--8<--|^import |^include::|^\.\. include::", re.M
)
_REPEAT_NUMBER = re.compile(r"[-_]\d+$")


def broken_links(pages: Sequence[Page], exists: FileExists, mounts: Sequence[Mount] = ()) -> list[Finding]:
    """Findings of the kinds "link" and "anchor", each with its line."""
    checker = _Checker(pages, exists, mounts)
    return [finding for page in pages for finding in checker.findings(page)]


class _Checker:
    def __init__(self, pages: Sequence[Page], exists: FileExists, mounts: Sequence[Mount]) -> None:
        self._pages = {page.card.path: page for page in pages}
        self._exists = exists
        self._resolver = LinkResolver((page.card for page in pages), mounts)
        self._anchors: dict[str, set[str] | None] = {}
        self._site_names = {name for page in pages for name in _site_names(page)}

    def findings(self, page: Page) -> Iterator[Finding]:
        path = page.card.path
        for target, line in (link for field in page.fields for link in field.links.items()):
            written = target.removeprefix(WIKI_LINK)
            if _FILLED_IN_LATER.search(unquote(written)):
                continue
            found = path if written.startswith("#") else self._resolver.resolve(path, target)
            anchor = unquote(written.partition("#")[2])
            if found is None and self._is_broken(path, target):
                yield Finding(path, "link", f"the link to {clip(written, 200)} leads to no file", line)
            elif found and anchor and not self._has_anchor(found, anchor):
                where = "this page" if found == path else found
                yield Finding(path, "anchor", f"{where} has no heading or anchor #{clip(anchor, 200)}", line)

    def _is_broken(self, path: str, target: str) -> bool:
        address = local_address(target)
        if not address or self._exists(path, address):
            return False
        name = posixpath.basename(address.rstrip("/"))
        is_source_file = kind_of(name) in ("markdown", "erb", "rst", "asciidoc")
        is_other_file = (
            not is_source_file and kind_of(name) != "html" and bool(re.search(r"\.[A-Za-z]\w{1,4}$", name))
        )
        if target.startswith(WIKI_LINK):  # an attachment may lie anywhere in the vault
            return not is_other_file and _loose(name) not in self._site_names
        if address.startswith("/"):  # the site may serve more than these pages
            return is_source_file
        if is_source_file:
            return True
        if self._exists(path, posixpath.join(without_suffix(posixpath.basename(path)), address)):
            return False
        return is_other_file or _loose(without_suffix(name)) not in self._site_names

    def _has_anchor(self, path: str, anchor: str) -> bool:
        if path not in self._anchors:
            self._anchors[path] = _anchors_of(self._pages[path])
        anchors = self._anchors[path]
        anchor = anchor.rpartition("#")[2].removeprefix("user-content-").removeprefix("markdown-header-")
        if anchors is None or _MADE_BY_THE_SITE.fullmatch(anchor):
            return True
        unnumbered = _REPEAT_NUMBER.sub("", anchor)
        return _loose(anchor) in anchors or f"{_loose(unnumbered)} again" in anchors


def _anchors_of(page: Page) -> set[str] | None:
    """None where the page pulls in text that we do not see."""
    if _PULLS_TEXT_IN.search(page.text):
        return None
    anchors: set[str] = set()
    for field in page.fields:
        name = _loose(field.heading)
        anchors.add(f"{name} again" if name in anchors else name)
    written = (anchor for field in page.fields for anchor in field.anchors)
    from_layout = (key.partition(".")[0] for key in page.header)  # `questions:` may become a section
    return anchors | {*map(_loose, [*written, *from_layout, page.card.title])}


def _site_names(page: Page) -> Iterator[str]:
    """The last parts of the addresses under which a site may serve the page or its folders."""
    yield from map(_loose, without_suffix(page.card.path).split("/"))
    for key in _ADDRESS_KEYS:
        for address in page.header.get(key, ()):
            yield _loose(without_suffix(posixpath.basename(address.rstrip("/"))))


def _loose(name: str) -> str:
    """The same however a generator makes a slug: with or without accents, and a number in front."""
    key = heading_key(unicodedata.normalize("NFKD", name))
    return key.lstrip("0123456789") or key
