"""Keeps the search index in step with the catalog, page by page."""

import time
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice

from orgbrief.errors import BusyError
from orgbrief.library.catalog import Catalog
from orgbrief.pages.order import without_suffix
from orgbrief.runtime.database import as_json, writing
from orgbrief.runtime.digest import digest_of
from orgbrief.search.index.chunks import Chunk, chunks, searched_fields
from orgbrief.search.index.languages import language_of
from orgbrief.search.index.store import PAGE_SHIFT, Indexed, Store, Totals, id_range
from orgbrief.search.index.terms import Analyser, analyser_for, fragment_token, fragments, words

Progress = Callable[[str, int, int], None]

_TURN_SECONDS = 0.5
_TERM_TABLES = ("chunk_index", "page_index")
_SAMPLED_PAGES, _SAMPLED_CHARACTERS = 40, 3000


class Indexer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._execute = store.database.execute

    def follow(
        self, catalog: Catalog, language: str, deadline: float | None = None, progress: Progress | None = None
    ) -> Totals:
        """Indexes what has changed. Past `deadline` it raises BusyError, and keeps its progress."""
        revision = digest_of(catalog.revision, language)
        if (totals := self._store.totals()).revision == revision:
            return self._without_remains(totals)
        versions = catalog.versions()
        analyser = analyser_for(language or _language(catalog, sorted(versions)))
        while True:
            with writing(self._store.database, deadline):
                left = self._take_a_turn(catalog, versions, analyser)
                self._execute(
                    "UPDATE state SET (revision, language, pages, chunks, length) = "
                    "(SELECT ?, ?, count(*), ifnull(sum(chunks), 0), ifnull(sum(length), 0) FROM pages)",
                    ["" if left else revision, analyser.language],
                )
                totals = self._store.totals()
            if progress:
                progress("Keywords", len(versions) - left, len(versions))
            if not left:
                return self._without_remains(totals)
            if deadline is not None and time.monotonic() > deadline:
                raise BusyError(f"{left:,} pages are still to be indexed")

    def _without_remains(self, totals: Totals) -> Totals:
        """FTS5 keeps deleted terms until it merges, and SQLite's log keeps them until it is emptied."""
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

    def _take_a_turn(self, catalog: Catalog, versions: dict[str, str], analyser: Analyser) -> int:
        """Others wait meanwhile, so it is short. Returns how many pages are left."""
        if self._store.totals().language != analyser.language:
            self._clear()
        stored = dict(self._execute("SELECT path, version FROM pages"))
        pending = [path for path in versions | stored if stored.get(path) != versions.get(path)]
        pending.sort(reverse=True)
        ends = time.monotonic() + _TURN_SECONDS
        while pending and time.monotonic() < ends:
            path = pending.pop()
            if path in stored:
                self._remove(path, analyser)
            if path in versions:
                self._add(catalog, path, versions[path], analyser)
            else:
                self._execute("UPDATE state SET has_remains = 1")
        return len(pending)

    def _add(self, catalog: Catalog, path: str, version: str, analyser: Analyser) -> None:
        card, header = catalog.card(path), catalog.header(path)
        labels = [*header.get("keywords", ()), *header.get("tags", ()), *header.get("aliases", ())]
        about = analyser.terms(" ".join([card.title, without_suffix(path), card.description, *labels])[:2000])
        (page,) = self._execute("SELECT ifnull(max(id), 0) + 1 FROM pages").fetchone()
        numbered = enumerate(
            chunks(card, searched_fields(catalog, card), catalog.asks(path)), page << PAGE_SHIFT
        )
        self._store.database.executemany(
            f"INSERT INTO chunks VALUES ({', '.join('?' * 11)})",
            ((number, *_columns(chunk, analyser)) for number, chunk in numbered),
        )
        self._execute(
            "INSERT INTO pages SELECT ?, ?, ?, count(*), total(length(context_terms || terms)), ?, ? "
            "FROM chunks WHERE id >= ? AND id < ?",
            [page, path, version, about, card.number, *id_range(page)],
        )
        self._post(None, page, about, analyser)

    def _remove(self, path: str, analyser: Analyser) -> None:
        page, about = self._execute("SELECT id, about FROM pages WHERE path = ?", [path]).fetchone()
        self._post("delete", page, about, analyser)
        self._record_as_dropped(self._store.chunks_of(page))
        self._execute("DELETE FROM chunks WHERE id >= ? AND id < ?", id_range(page))
        self._execute("DELETE FROM signs WHERE page = ?", [page])
        self._execute("DELETE FROM pages WHERE id = ?", [page])

    def _record_as_dropped(self, chunks: Iterable[Indexed]) -> None:
        """So that their vectors, which are kept elsewhere, can go too."""
        keys = [key for chunk in chunks for key in (chunk.key, *map(digest_of, chunk.asks))]
        self._store.database.executemany("INSERT OR IGNORE INTO dropped VALUES (?)", zip(keys))

    def _post(self, command: str | None, page: int, about: str, analyser: Analyser) -> None:
        """FTS5 keeps no copy of the text, so a deletion must give it the same terms again."""
        query = "SELECT id, context_terms || terms || ask_terms FROM chunks WHERE id >= ? AND id < ?"
        rows = self._execute(query, id_range(page)).fetchall()
        self._execute(
            "INSERT INTO page_index (page_index, rowid, terms) VALUES (?, ?, ?)",
            [command, page, about + "".join(terms for _, terms in rows)],
        )
        rows[:1] = [(number, about + terms) for number, terms in rows[:1]]
        if analyser.uses_fragments:
            rows = [
                (number, " ".join([terms, *map(_fragment_tokens, terms.split())])) for number, terms in rows
            ]
        self._store.database.executemany(
            "INSERT INTO chunk_index (chunk_index, rowid, terms) VALUES (?, ?, ?)",
            ((command, *row) for row in rows),
        )

    def _clear(self) -> None:
        for (page,) in self._execute("SELECT id FROM pages").fetchall():
            self._record_as_dropped(self._store.chunks_of(page))
        self._execute("UPDATE state SET has_remains = pages > 0")
        for table in ("pages", "chunks", "signs"):
            self._execute(f"DELETE FROM {table}")
        for table in _TERM_TABLES:
            self._execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")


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


def _language(catalog: Catalog, paths: list[str]) -> str:
    sample: list[str] = []
    for path in paths[:: len(paths) // _SAMPLED_PAGES + 1]:
        prose = (block.text for field in catalog.fields(path) for block in field.blocks if not block.is_code)
        sample += words(" ".join(islice(prose, 50))[:_SAMPLED_CHARACTERS].casefold())
    return language_of(sample)
