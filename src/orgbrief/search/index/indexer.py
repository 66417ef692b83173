"""Keeps the search index in step with the catalog, page by page."""

import time
from collections.abc import Callable

from orgbrief.errors import BusyError
from orgbrief.library.catalog import Catalog
from orgbrief.runtime.database import writing
from orgbrief.runtime.digest import digest_of
from orgbrief.search.index.page_languages import FolderLanguages, languages_of
from orgbrief.search.index.page_writer import Edition, PageWriter
from orgbrief.search.index.store import Store, Totals

Progress = Callable[[str, int, int], None]

_TURN_SECONDS = 0.5
_TERM_TABLES = ("chunk_index", "page_index")


class Indexer:
    def __init__(self, store: Store, forget: Callable[[], bool]) -> None:
        """`forget` deletes the embeddings of what is no longer served. It returns False to be tried again."""
        self._store = store
        self._execute = store.database.execute
        self._forget = forget

    def follow(
        self, catalog: Catalog, language: str, deadline: float | None = None, progress: Progress | None = None
    ) -> Totals:
        """Indexes what has changed. Past `deadline` it raises BusyError, and keeps its progress.

        `language` is that of every page; "" to detect each one's.
        """
        revision = digest_of(catalog.revision, language)
        if (totals := self._store.totals()).revision != revision:
            totals = self._update(catalog, revision, language, deadline, progress)
        return self._without_remains(self._with_dropped_forgotten(totals))

    def _update(
        self,
        catalog: Catalog,
        revision: str,
        language: str,
        deadline: float | None,
        progress: Progress | None,
    ) -> Totals:
        versions, languages = catalog.versions(), None
        while True:
            with writing(self._store.database, deadline):
                until = time.monotonic() + _TURN_SECONDS  # others wait meanwhile, so a turn is short
                languages = languages or languages_of(self._store.database, catalog, language, until)
                left = self._take_a_turn(catalog, versions, languages, until) if languages else len(versions)
                totals = self._recount("" if left else revision)
            if progress:
                progress("Keywords", len(versions) - left, len(versions))
            if not left:
                return totals
            if deadline is not None and time.monotonic() > deadline:
                raise BusyError(f"{left:,} pages are still to be indexed")

    def _recount(self, revision: str) -> Totals:
        self._execute(
            "UPDATE state SET revision = ?, stamp = hex(randomblob(8)), has_forgotten = 0, "
            "(pages, chunks, length) = "
            "(SELECT count(*), ifnull(sum(chunks), 0), ifnull(sum(length), 0) FROM pages)",
            [revision],
        )
        return self._store.totals()

    def _with_dropped_forgotten(self, totals: Totals) -> Totals:
        if totals.has_forgotten or not self._forget():
            return totals
        with writing(self._store.database):
            if self._execute("UPDATE state SET has_forgotten = 1 WHERE stamp = ?", [totals.stamp]).rowcount:
                self._execute("DELETE FROM dropped")
        return totals._replace(has_forgotten=True)

    def _without_remains(self, totals: Totals) -> Totals:
        """FTS5 keeps deleted terms until it merges its segments, and so does the log until it is emptied."""
        if not totals.has_remains:
            return totals
        with writing(self._store.database):
            for table in _TERM_TABLES:
                self._execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        is_busy, _, _ = self._execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:  # another process is reading, so the next call tries again
            return totals
        with writing(self._store.database):
            self._execute("UPDATE state SET has_remains = 0 WHERE revision = ?", [totals.revision])
        return totals._replace(has_remains=False)

    def _take_a_turn(
        self, catalog: Catalog, versions: dict[str, str], languages: FolderLanguages, until: float
    ) -> int:
        """Returns how many pages are left."""
        self._execute(
            "UPDATE state SET languages = ?, is_english = ?",
            [" ".join(languages.names), languages.is_english],
        )
        writer = PageWriter(self._store)
        stored = writer.editions()
        wanted = {
            path: Edition(version, languages.of_pages[path], not languages.is_english)
            for path, version in versions.items()
        }
        pending = [path for path in wanted | stored if stored.get(path) != wanted.get(path)]
        pending.sort(reverse=True)
        while pending and time.monotonic() < until:
            path = pending.pop()
            if path in stored:
                writer.remove(path)
            if path in wanted:
                writer.add(catalog, path, wanted[path])
            else:
                self._execute("UPDATE state SET has_remains = 1")
        return len(pending)
