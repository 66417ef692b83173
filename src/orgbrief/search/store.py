"""A folder's search index: its tables, and how they follow the catalog."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from orgbrief.core.digest import digest_of
from orgbrief.core.order import without_suffix
from orgbrief.errors import BusyError
from orgbrief.folder.catalog import Catalog
from orgbrief.folder.database import writing
from orgbrief.search.chunks import Sentence, chunks
from orgbrief.search.languages import language_of
from orgbrief.search.terms import Analyser, fragments, words

Progress = Callable[[str, int, int], None]

PAGE_SHIFT = 24
"""A chunk's id is its page's id, shifted, plus its place in the page."""
_FTS = """USING fts5(terms, content='', tokenize="ascii tokenchars '+#'")"""
SCHEMA = f"""
CREATE TABLE pages (id INTEGER PRIMARY KEY, path TEXT UNIQUE, version TEXT, chunks INT, length INT, about TEXT);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, key TEXT, section INT, opens_section INT, context TEXT, heading TEXT, sentences TEXT, asks TEXT,
    context_terms TEXT, terms TEXT, ask_terms TEXT
);
CREATE TABLE signs (page INTEGER PRIMARY KEY, chunks BLOB, signs BLOB);
CREATE VIRTUAL TABLE chunk_index {_FTS};
CREATE VIRTUAL TABLE page_index {_FTS};
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(chunk_index, row);
CREATE TABLE state (revision TEXT, language TEXT, pages INT, chunks INT, length INT);
INSERT INTO state VALUES ('', '', 0, 0, 0)
"""
_TURN_SECONDS = 0.5
_SAMPLED_PAGES, _SAMPLED_CHARACTERS = 40, 3000
_ASKS_EACH = 20

_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Totals(NamedTuple):
    revision: str
    language: str
    pages: int
    chunks: int
    length: int


class Indexed(NamedTuple):
    """A chunk as the index holds it."""

    id: int
    key: str
    """Names its text, in whichever page or folder."""
    section: int
    opens_section: bool
    context: str
    """The page's title and the headings above the chunk."""
    heading: str
    sentences: list[Sentence]
    asks: list[str]
    context_terms: str
    terms: str
    """A line for each sentence."""
    ask_terms: str
    path: str
    about: str
    """The terms of the page's title, path, description and keywords."""
    page_chunks: int


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._execute = database.execute

    def totals(self) -> Totals:
        return Totals._make(self._execute("SELECT * FROM state").fetchone())

    def chunks(self, ids: Iterable[int]) -> list[Indexed]:
        return list(self._chunks("chunks.id IN (SELECT value FROM json_each(?))", _as_json(list(ids))))

    def chunks_of(self, page: int) -> Iterator[Indexed]:
        return self._chunks("chunks.id >= ? AND chunks.id < ?", *_id_range(page))

    def page_ids(self, paths: Iterable[str]) -> list[int]:
        query = "SELECT id FROM pages WHERE path IN (SELECT value FROM json_each(?))"
        return [page for (page,) in self._execute(query, [_as_json(list(paths))])]

    def unsigned_pages(self) -> list[int]:
        """The pages whose vectors are not all in the table of signs yet."""
        query = "SELECT id FROM pages EXCEPT SELECT page FROM signs"
        (any_left,) = self._execute("SELECT pages != (SELECT count(*) FROM signs) FROM state").fetchone()
        return [page for (page,) in self._execute(query)] if any_left else []

    def follow(
        self, catalog: Catalog, language: str, deadline: float | None = None, progress: Progress | None = None
    ) -> Totals:
        """Indexes what has changed. Past `deadline` it raises BusyError, and keeps its progress."""
        revision = digest_of(catalog.revision, language)
        if (totals := self.totals()).revision == revision:
            return totals
        versions = catalog.versions()
        analyser = analyser_for(language or _language(catalog, sorted(versions)))
        while True:
            with writing(self.database, deadline):
                left = self._take_a_turn(catalog, versions, analyser)
                self._execute(
                    "UPDATE state SET (revision, language, pages, chunks, length) = "
                    "(SELECT ?, ?, count(*), ifnull(sum(chunks), 0), ifnull(sum(length), 0) FROM pages)",
                    [revision * (not left), analyser.language],
                )
                totals = self.totals()
            if progress:
                progress("Keywords", len(versions) - left, len(versions))
            if not left:
                return totals
            if deadline is not None and time.monotonic() > deadline:
                raise BusyError(f"{left:,} pages are still to be indexed")

    def _take_a_turn(self, catalog: Catalog, versions: dict[str, str], analyser: Analyser) -> int:
        """Others wait meanwhile, so it is short. Returns how many pages are left."""
        if self.totals().language != analyser.language:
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
        return len(pending)

    def _add(self, catalog: Catalog, path: str, version: str, analyser: Analyser) -> None:
        card, header, asks = catalog.card(path), catalog.header(path), catalog.asks(path)
        labels = [*header.get("keywords", ()), *header.get("tags", ()), *header.get("aliases", ())]
        about = analyser.terms(" ".join([card.title, without_suffix(path), card.description, *labels])[:2000])
        page = (
            self._execute("INSERT INTO pages (path, version) VALUES (?, ?)", [path, version]).lastrowid or 0
        )
        rows = []
        for place, chunk in enumerate(chunks(catalog.fields(path), card)):
            context = " > ".join([card.title, *(name for name in chunk.headings if name != card.title)])
            heading = chunk.headings[-1] if chunk.headings else ""
            its_asks = asks.get(heading, []) + (asks.get("", []) if chunk.section == 0 and heading else [])
            its_asks = its_asks[:_ASKS_EACH]
            texts = [sentence.text for sentence in chunk.sentences]
            rows.append((
                (page << PAGE_SHIFT) + place, digest_of(context, *texts), chunk.section, chunk.opens_section, context,
                heading * (heading != card.title), _as_json(chunk.sentences), _as_json(its_asks),
                analyser.terms(context), "\n".join(map(analyser.terms, texts)), analyser.terms(" ".join(its_asks)),
            ))  # fmt: skip
        self.database.executemany(f"INSERT INTO chunks VALUES ({', '.join('?' * 11)})", rows)
        length = sum(len(row[-3]) + len(row[-2]) for row in rows)
        self._execute(
            "UPDATE pages SET chunks = ?, length = ?, about = ? WHERE id = ?",
            [len(rows), length, about, page],
        )
        self._post(None, page, about, analyser)

    def _remove(self, path: str, analyser: Analyser) -> None:
        page, about = self._execute("SELECT id, about FROM pages WHERE path = ?", [path]).fetchone()
        self._post("delete", page, about, analyser)
        self._execute("DELETE FROM chunks WHERE id >= ? AND id < ?", _id_range(page))
        self._execute("DELETE FROM signs WHERE page = ?", [page])
        self._execute("DELETE FROM pages WHERE id = ?", [page])

    def _post(self, command: str | None, page: int, about: str, analyser: Analyser) -> None:
        """FTS5 keeps no copy of the text, so a deletion must give it the same terms again."""
        query = "SELECT id, context_terms || terms || ask_terms FROM chunks WHERE id >= ? AND id < ?"
        rows = self._execute(query, _id_range(page)).fetchall()
        self._execute(
            "INSERT INTO page_index (page_index, rowid, terms) VALUES (?, ?, ?)",
            [command, page, about + "".join(terms for _, terms in rows)],
        )
        rows[:1] = [(number, about + terms) for number, terms in rows[:1]]
        if analyser.uses_fragments:
            rows = [
                (number, " ".join([terms, *map(_fragment_tokens, terms.split())])) for number, terms in rows
            ]
        self.database.executemany(
            "INSERT INTO chunk_index (chunk_index, rowid, terms) VALUES (?, ?, ?)",
            ((command, *row) for row in rows),
        )

    def _clear(self) -> None:
        for table in ("pages", "chunks", "signs"):
            self._execute(f"DELETE FROM {table}")
        for table in ("chunk_index", "page_index"):
            self._execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")

    def _chunks(self, condition: str, *values: object) -> Iterator[Indexed]:
        query = f"SELECT chunks.*, path, about, pages.chunks FROM chunks JOIN pages ON pages.id = chunks.id >> {PAGE_SHIFT}"
        for row in self._execute(f"{query} WHERE {condition}", values):
            sentences = [*map(Sentence._make, json.loads(row[6]))]
            yield Indexed._make((*row[:6], sentences, json.loads(row[7]), *row[8:]))


@lru_cache(2)
def analyser_for(language: str) -> Analyser:
    return Analyser(language)


def fragment_token(fragment: str) -> str:
    """How the index spells a fragment, apart from whole terms."""
    return "§" + fragment.replace(" ", "·")


@lru_cache(20_000)
def _fragment_tokens(term: str) -> str:
    return " ".join(map(fragment_token, fragments(term)))


def _id_range(page: int) -> tuple[int, int]:
    return page << PAGE_SHIFT, (page + 1) << PAGE_SHIFT


def _language(catalog: Catalog, paths: list[str]) -> str:
    sample: list[str] = []
    for path in paths[:: len(paths) // _SAMPLED_PAGES + 1]:
        prose = (block.text for field in catalog.fields(path) for block in field.blocks if not block.is_code)
        sample += words(" ".join(islice(prose, 50))[:_SAMPLED_CHARACTERS].casefold())
    return language_of(sample)
