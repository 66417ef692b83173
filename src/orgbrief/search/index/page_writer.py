"""Writes one page into the search index, or takes it out."""

from functools import lru_cache
from typing import NamedTuple

from orgbrief.library.catalog import Catalog
from orgbrief.pages.order import without_suffix
from orgbrief.runtime.database import as_json
from orgbrief.runtime.digest import digest_of
from orgbrief.search.index.chunks import Chunk, chunks, searched_fields
from orgbrief.search.index.store import PAGE_SHIFT, Store, ask_key, id_range
from orgbrief.search.index.terms import Analyser, analyser_for, fragment_token, fragments


class Edition(NamedTuple):
    """A page is indexed again when any of this changes."""

    version: str
    language: str
    has_fragments: bool
    """Parts of words find compounds, and the forms that a stemmer misses."""


class PageWriter:
    """The caller holds the write transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._execute = store.database.execute

    def editions(self) -> dict[str, Edition]:
        """Of the pages in the index, by path."""
        rows = self._execute("SELECT path, version, language, has_fragments FROM pages")
        return {path: Edition(*edition) for path, *edition in rows}

    def add(self, catalog: Catalog, path: str, edition: Edition) -> None:
        analyser = analyser_for(edition.language)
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
            "INSERT INTO pages (id, path, about, number, version, language, has_fragments, chunks, length) "
            "SELECT ?, ?, ?, ?, ?, ?, ?, count(*), total(length(context_terms || terms)) "
            "FROM chunks WHERE id >= ? AND id < ?",
            [page, path, about, card.number, *edition, *id_range(page)],
        )
        self._post(None, page, about, edition.has_fragments)

    def remove(self, path: str) -> None:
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
