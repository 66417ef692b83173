"""Removes what was derived from a page that is no longer served, also from other projects' caches."""

from __future__ import annotations

import glob
import json
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orgbrief.runtime import memo, paths
from orgbrief.runtime.files import write_atomically
from orgbrief.runtime.pruning import remove_folder

if TYPE_CHECKING:
    from orgbrief.library.library import Library

_RECORD = "sources.json"
"""In each library's cache: the prefix of each of its sources, by identity."""


def record_sources(library: Library) -> None:
    prefixes = {source.identity: source.prefix for source in library.sources}
    if library.cache_folder and _recorded(library.cache_folder) != prefixes:
        with suppress(OSError):  # then the cache is in memory, and holds nothing to purge
            write_atomically(os.path.join(library.cache_folder, _RECORD), json.dumps(prefixes).encode())
            _remove_unrecorded_caches()


def purge_own_cache(library: Library, database: sqlite3.Connection) -> None:
    """The catalog has dropped the pages already. The search index drops them when it next follows."""
    memo.forget(f"brief-{library.key}-")
    with suppress(sqlite3.OperationalError):  # with a reader in the way, the last one to close does it
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    library.start_indexing()


def purge_other_caches(library: Library, withheld: Collection[str]) -> None:
    """A cache that still serves one of the pages is removed whole, since other code may have made it."""
    for folder in _caches():
        prefixes = _recorded(folder)
        theirs = [
            prefixes[source.identity] + path.removeprefix(source.prefix)
            for path in withheld
            if (source := library.source_of(path)).identity in prefixes
        ]
        if theirs and folder != library.cache_folder and _serves_any(folder, theirs):
            _remove(folder)


def purge_source(identity: str) -> None:
    """For a source that was removed. Each folder of a git source's copy has the copy's name in front."""
    for folder in _caches():
        if any(identity in (known, known.partition(":")[0]) for known in _recorded(folder)):
            _remove(folder)


def _remove_unrecorded_caches() -> None:
    """Nobody can tell whose pages they hold. One that is only being made has no catalog's rows yet."""
    for folder in _caches():
        if not os.path.exists(os.path.join(folder, _RECORD)) and _serves_any(folder, None):
            _remove(folder)
            remove_folder(os.path.join(paths.cache_folder(), "sessions"))  # they may hold its briefs


def _caches() -> Iterator[str]:
    pattern = os.path.join(glob.escape(paths.cache_folder()), "orgs", "*")
    return (folder for folder in glob.glob(pattern) if os.path.basename(folder) != "shared")


def _recorded(folder: str) -> dict[str, str]:
    try:
        prefixes = json.loads(Path(folder, _RECORD).read_bytes())
    except (OSError, ValueError):
        return {}
    return prefixes if isinstance(prefixes, dict) else {}


def _serves_any(folder: str, pages: list[str] | None) -> bool:
    """With no `pages`, whether it serves any at all."""
    query = "SELECT path FROM files WHERE card NOTNULL"
    for catalog in Path(folder).glob("catalog-*.sqlite"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(catalog, timeout=0.1)) as database:
            served = {path for (path,) in database.execute(query)}
            if served and (pages is None or not served.isdisjoint(pages)):
                return True
    return False


def _remove(folder: str) -> None:
    remove_folder(folder)
    memo.forget(f"brief-{os.path.basename(folder)}-")
