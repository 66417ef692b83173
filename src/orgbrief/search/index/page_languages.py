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


def all_in(language: str, paths: list[str]) -> FolderLanguages:
    return FolderLanguages(dict.fromkeys(paths, language), [language], language == ENGLISH)


def detected(
    database: sqlite3.Connection, catalog: Catalog, versions: dict[str, str], until: float
) -> FolderLanguages | None:
    """In the caller's write transaction. None, with the progress kept, if pages are left at `until`."""
    known = dict(database.execute("SELECT path, version FROM languages"))
    database.executemany("DELETE FROM languages WHERE path = ?", zip(known.keys() - versions.keys()))
    for path, version in versions.items():
        if known.get(path) != version:
            fields = catalog.fields(path)
            length = sum(size(block.text) for field in fields for block in field.blocks if not block.is_code)
            row = [path, version, language_of(fields), length]
            database.execute("INSERT OR REPLACE INTO languages VALUES (?, ?, ?, ?)", row)
            if time.monotonic() > until:
                return None
    query = "SELECT language, sum(length) FROM languages WHERE language != ? GROUP BY 1 ORDER BY 2 DESC, 1"
    lengths = dict(database.execute(query, [UNSURE])) or {ENGLISH: 0}
    main, total = next(iter(lengths)), sum(lengths.values())
    rows = database.execute("SELECT path, language FROM languages")
    return FolderLanguages(
        {path: main if language == UNSURE else language for path, language in rows},
        [*lengths],
        main == ENGLISH and total - lengths[ENGLISH] <= _MOST_OTHER_TEXT_IN_ENGLISH * total,
    )
