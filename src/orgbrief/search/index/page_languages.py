"""Keeps each page's language, and tells from them all what kind of folder this is."""

import sqlite3
import time
from typing import NamedTuple

from orgbrief.budget import size
from orgbrief.library.catalog import Catalog
from orgbrief.search.index.detection import UNSURE, language_of
from orgbrief.search.index.languages import ENGLISH

_MOST_OTHER_TEXT_IN_ENGLISH = 0.02
"""A stray page, or one that is misjudged, does not call for a larger model."""


class FolderLanguages(NamedTuple):
    of_pages: dict[str, str]
    """By path. A page that is too short to tell has the main language."""
    names: list[str]
    """The one with most text comes first."""
    is_english: bool


def languages_of(
    database: sqlite3.Connection, catalog: Catalog, setting: str, until: float
) -> FolderLanguages | None:
    """In the caller's write transaction. None, with the progress kept, if pages are left at `until`."""
    if setting:
        database.execute("DELETE FROM languages")
        return FolderLanguages(dict.fromkeys(catalog.versions(), setting), [setting], setting == ENGLISH)
    return _summed_up(database) if _detect_changed(database, catalog, until) else None


def _detect_changed(database: sqlite3.Connection, catalog: Catalog, until: float) -> bool:
    """Returns whether it got through them all."""
    versions = catalog.versions()
    known = dict(database.execute("SELECT path, version FROM languages"))
    database.executemany("DELETE FROM languages WHERE path = ?", zip(known.keys() - versions.keys()))
    for path, version in versions.items():
        if known.get(path) != version:
            fields = catalog.fields(path)
            length = sum(size(block.text) for field in fields for block in field.blocks if not block.is_code)
            row = [path, version, language_of(fields), length]
            database.execute("INSERT OR REPLACE INTO languages VALUES (?, ?, ?, ?)", row)
            if time.monotonic() > until:
                return False
    return True


def _summed_up(database: sqlite3.Connection) -> FolderLanguages:
    query = "SELECT language, sum(length) FROM languages WHERE language != ? GROUP BY 1 ORDER BY 2 DESC, 1"
    lengths = dict(database.execute(query, [UNSURE])) or {ENGLISH: 0}
    main, total = next(iter(lengths)), sum(lengths.values())
    rows = database.execute("SELECT path, language FROM languages")
    return FolderLanguages(
        {path: main if language == UNSURE else language for path, language in rows},
        [*lengths],
        main == ENGLISH and total - lengths[ENGLISH] <= _MOST_OTHER_TEXT_IN_ENGLISH * total,
    )
