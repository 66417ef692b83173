"""Paths without the ids that Notion and Confluence add to the names in an export."""

import re
from collections import Counter
from collections.abc import Collection

_NOTION_ID = r"[ _-][0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
_CONFLUENCE_ID = r"_(?!(?:19|20)\d{6}\.)\d{5,12}(?=\.html?$)"  # but not a date, such as _20240131
_EXPORT_ID = re.compile(rf"(?<=.)(?:{_NOTION_ID}(?=\.|$)|{_CONFLUENCE_ID})")
_CHARACTERS_THAT_TELL_APART = 5


def without_export_id(name: str, keep: int = 0) -> str:
    """A file's or folder's name with no id, or with only the id's first `keep` characters."""
    return _EXPORT_ID.sub(lambda found: found[0][:keep], name)


def short_paths(paths: Collection[str]) -> dict[str, str]:
    """For each page that has an id in its path, a path without it that is still the page's alone."""
    if not any(_EXPORT_ID.search(part) for path in paths for part in path.split("/")):
        return {}
    entries: dict[str, set[str]] = {}
    for path in paths:
        for folder, entry in _steps(path):
            entries.setdefault(folder, set()).add(entry)
    short = {folder: _short_entries(names) for folder, names in entries.items()}
    shortened = {path: "".join(short[folder][entry] for folder, entry in _steps(path)) for path in paths}
    return {path: shorter for path, shorter in shortened.items() if shorter != path}


def _steps(path: str) -> list[tuple[str, str]]:
    """Each folder on the way to a page, with the entry in it that leads on. A folder's name ends in "/"."""
    entries = re.findall(r"[^/]+/?", path)
    return [("".join(entries[:depth]), entry) for depth, entry in enumerate(entries)]


def _short_entries(entries: set[str]) -> dict[str, str]:
    """Entries that would look alike keep the start of their ids, or else all of them."""

    def shortened(entry: str, keep: int) -> str:
        name, slash, _ = entry.partition("/")
        return without_export_id(name, keep) + slash

    short = {entry: entry for entry in entries}
    for keep in (_CHARACTERS_THAT_TELL_APART, 0):
        shorter = {entry: shortened(entry, keep) for entry in entries}
        alike = Counter(map(str.casefold, shorter.values()))
        short |= {entry: name for entry, name in shorter.items() if alike[name.casefold()] == 1}
    return short
