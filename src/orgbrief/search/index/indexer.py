"""Keeps the search index in step with the catalog, page by page."""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from orgbrief.errors import BusyError
from orgbrief.library.catalog import Catalog
from orgbrief.pages.order import without_suffix
from orgbrief.runtime.database import as_json, writing
from orgbrief.runtime.digest import digest_of
from orgbrief.search.index import page_languages
from orgbrief.search.index.chunks import Chunk, chunks, searched_fields
from orgbrief.search.index.page_languages import FolderLanguages
from orgbrief.search.index.store import PAGE_SHIFT, Store, Totals, ask_key, id_range
from orgbrief.search.index.terms import Analyser, analyser_for, fragment_token, fragments

Progress = Callable[[str, int, int], None]

_TURN_SECONDS = 0.5
_TERM_TABLES = ("chunk_index", "page_index")


class _Wanted(NamedTuple):
    """A page is indexed again when any of this changes."""

    version: str
    language: str
    has_fragments: bool
    """Parts of words find compounds, and the forms that a stemmer misses."""


class Indexer:
    def __init__(self, store: Store, forget: Callable[[], None]) -> None:
        """`forget` deletes what is kept elsewhere of texts that are no longer served."""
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
        versions = catalog.versions()
        languages = page_languages.all_in(language, [*versions]) if language else None
        while True:
            with writing(self._store.database, deadline):
                until = time.monotonic() + _TURN_SECONDS  # others wait meanwhile, so a turn is short
                languages = languages or page_languages.detected(
                    self._store.database, catalog, versions, until
                )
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
        if totals.has_forgotten:
            return totals
        self._forget()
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
        rows = self._execute("SELECT path, version, language, has_fragments FROM pages")
        stored = {row[0]: row[1:] for row in rows}
        wanted = {
            path: _Wanted(version, languages.of_pages[path], not languages.is_english)
            for path, version in versions.items()
        }
        pending = [path for path in wanted | stored if stored.get(path) != wanted.get(path)]
        pending.sort(reverse=True)
        while pending and time.monotonic() < until:
            path = pending.pop()
            if path in stored:
                self._remove(path)
            if path in wanted:
                self._add(catalog, path, wanted[path])
            else:
                self._execute("UPDATE state SET has_remains = 1")
        return len(pending)

    def _add(self, catalog: Catalog, path: str, wanted: _Wanted) -> None:
        analyser = analyser_for(wanted.language)
        card, header = catalog.card(path), catalog.header(path)
        labels = [*header.get("keywords", ()), *header.get("tags", ()), *header.get("aliases", ())]
        about = analyser.terms(" ".join([card.title, without_suffix(path), card.description, *labels])[:2000])
        (page,) = self._execute("SELECT ifnull(max(id), 0) + 1 FROM pages").fetchone()
        cut = [*chunks(card, searched_fields(catalog, card), catalog.asks(path))]
        rows = [(number, *_columns(chunk, analyser)) for number, chunk in enumerate(cut, page << PAGE_SHIFT)]
        self._store.database.executemany(f"INSERT INTO chunks VALUES ({', '.join('?' * 11)})", rows)
        keys = {row[1] for row in rows} | {ask_key(ask) for chunk in cut for ask in chunk.asks}
        self._store.database.executemany("INSERT INTO text_keys VALUES (?, ?)", ((page, key) for key in keys))
        self._execute(
            "INSERT INTO pages SELECT ?, ?, ?, count(*), total(length(context_terms || terms)), ?, ?, ?, ? "
            "FROM chunks WHERE id >= ? AND id < ?",
            [
                page,
                path,
                wanted.version,
                about,
                card.number,
                wanted.language,
                wanted.has_fragments,
                *id_range(page),
            ],
        )
        self._post(None, page, about, wanted.has_fragments)

    def _remove(self, path: str) -> None:
        query = "SELECT id, about, has_fragments FROM pages WHERE path = ?"
        page, about, has_fragments = self._execute(query, [path]).fetchone()
        self._post("delete", page, about, has_fragments)
        self._execute("INSERT OR IGNORE INTO dropped SELECT key FROM text_keys WHERE page = ?", [page])
        self._execute("DELETE FROM chunks WHERE id >= ? AND id < ?", id_range(page))
        for table in ("text_keys", "sketches"):
            self._execute(f"DELETE FROM {table} WHERE page = ?", [page])
        self._execute("DELETE FROM pages WHERE id = ?", [page])

    def _post(self, command: str | None, page: int, about: str, has_fragments: bool) -> None:
        """FTS5 keeps no copy of the text, so a deletion must give it the same terms again."""
        query = "SELECT id, context_terms || terms || ask_terms FROM chunks WHERE id >= ? AND id < ?"
        rows = self._execute(query, id_range(page)).fetchall()
        self._execute(
            "INSERT INTO page_index (page_index, rowid, terms) VALUES (?, ?, ?)",
            [command, page, about + "".join(terms for _, terms in rows)],
        )
        rows[:1] = [(number, about + terms) for number, terms in rows[:1]]
        if has_fragments:
            rows = [
                (number, " ".join([terms, *map(_fragment_tokens, terms.split())])) for number, terms in rows
            ]
        self._store.database.executemany(
            "INSERT INTO chunk_index (chunk_index, rowid, terms) VALUES (?, ?, ?)",
            ((command, *row) for row in rows),
        )


def _columns(chunk: Chunk, analyser: Analyser) -> tuple[str | int, ...]:
    texts = [sentence.text for sentence in chunk.sentences]
    return (
        digest_of(chunk.context, *texts),
        *chunk[:4],
        as_json(chunk.sentences),
        as_json(chunk.asks),
        analyser.terms(chunk.context),
        "\n".join(analyser.terms(f"{each.text} {each.addresses}") for each in chunk.sentences),
        analyser.terms(" ".join(chunk.asks)),
    )


@lru_cache(20_000)
def _fragment_tokens(term: str) -> str:
    return " ".join(map(fragment_token, fragments(term)))
