"""A folder's search index: its tables, and how they are read."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orgbrief.runtime.digest import digest_of
from orgbrief.search.index.chunks import Sentence
from orgbrief.search.index.languages import ENGLISH

PAGE_SHIFT = 24
"""A chunk's id is its page's id, shifted, plus its place in the page."""
_FTS = """USING fts5(terms, content='', tokenize="ascii tokenchars '+#'")"""
SCHEMA = f"""
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, version TEXT, chunks INT, length INT, about TEXT,
    number INT, language TEXT, has_fragments INT
);
CREATE TABLE languages (path TEXT PRIMARY KEY, version TEXT, language TEXT, length INT) WITHOUT ROWID;
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, key TEXT, section INT, opens_section INT, context TEXT, heading TEXT,
    sentences TEXT, asks TEXT, context_terms TEXT, terms TEXT, ask_terms TEXT
);
CREATE TABLE sketches (model TEXT, page INT, chunks BLOB, bits BLOB, PRIMARY KEY (page, model));
CREATE TABLE text_keys (page INT, key TEXT, PRIMARY KEY (page, key)) WITHOUT ROWID;
CREATE INDEX text_keys_by_key ON text_keys (key);
CREATE TABLE dropped (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX sketches_by_model ON sketches (model, page);
CREATE INDEX pages_by_number ON pages (number);
CREATE VIRTUAL TABLE chunk_index {_FTS};
CREATE VIRTUAL TABLE page_index {_FTS};
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(chunk_index, row);
CREATE TABLE state (
    revision TEXT, stamp TEXT, languages TEXT, is_english INT, pages INT, chunks INT, length INT,
    has_remains INT, has_forgotten INT
);
INSERT INTO state VALUES ('', '', '{ENGLISH}', 1, 0, 0, 0, 0, 0)
"""


class Totals(NamedTuple):
    revision: str
    stamp: str
    """New whenever a page is indexed, since the same revision can be given other ids."""
    languages: tuple[str, ...]
    """The one with most text comes first."""
    is_english: bool
    """Whether all but a little of the text is. If not, parts of words are indexed too."""
    pages: int
    chunks: int
    length: int
    has_remains: bool
    """Whether the files may still hold terms of a page that is no longer served."""
    has_forgotten: bool
    """Whether the embeddings of what is no longer served have been deleted."""

    @property
    def language(self) -> str:
        return self.languages[0]


class Indexed(NamedTuple):
    """A `Chunk` as the index holds it, with its terms and its page."""

    id: int
    key: str
    """Names its text, in whichever page or folder."""
    section: int
    opens_section: bool
    context: str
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
        revision, stamp, languages, *rest = self._execute("SELECT * FROM state").fetchone()
        return Totals(revision, stamp, tuple(languages.split()), *rest)

    def pages_by_language(self) -> dict[str, int]:
        return dict(self._execute("SELECT language, count(*) FROM pages GROUP BY 1 ORDER BY 2 DESC, 1"))

    def chunks(self, ids: Iterable[int]) -> list[Indexed]:
        return list(self._chunks("chunks.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids))))

    def chunks_of(self, page: int) -> Iterator[Indexed]:
        return self._chunks("chunks.id >= ? AND chunks.id < ?", *id_range(page))

    def chunks_with(self, term: str, count: int) -> list[Indexed]:
        rows = self._execute("SELECT rowid FROM chunk_index(?) LIMIT ?", [f'"{term}"', count])
        return self.chunks(chunk for (chunk,) in rows)

    def counts(self, terms: Iterable[str]) -> dict[str, int]:
        """For each of the terms that the pages have, the number of chunks that hold it."""
        query = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self._execute(query, [json.dumps([*terms])]))

    def records(self, number: int) -> list[tuple[int, str]]:
        """The decision records with this number, each with the terms of its title and path."""
        return self._execute(
            "SELECT id, about FROM pages WHERE number = ? ORDER BY path", [number]
        ).fetchall()

    def page_ids(self, paths: Iterable[str]) -> list[int]:
        query = "SELECT id FROM pages WHERE path IN (SELECT value FROM json_each(?))"
        return [page for (page,) in self._execute(query, [json.dumps(list(paths))])]

    def pages_to_embed(self, model: str) -> list[int]:
        """The pages that have no sketches from this model yet."""
        counting = "SELECT pages != (SELECT count(*) FROM sketches WHERE model = ?) FROM state"
        if not self._execute(counting, [model]).fetchone()[0]:
            return []
        query = "SELECT id FROM pages EXCEPT SELECT page FROM sketches WHERE model = ?"
        return [page for (page,) in self._execute(query, [model])]

    def text_keys(self) -> list[tuple[str, int, str]]:
        """The key of each chunk and ask, with its page's id and path."""
        return self._execute("SELECT key, page, path FROM text_keys JOIN pages ON id = page").fetchall()

    def dropped_keys(self) -> list[str]:
        """Of the chunks and asks that were removed, and that no page has any more."""
        query = "SELECT key FROM dropped WHERE NOT EXISTS (SELECT 1 FROM text_keys WHERE key = dropped.key)"
        return [key for (key,) in self._execute(query)]

    def _chunks(self, condition: str, *values: object) -> Iterator[Indexed]:
        query = (
            "SELECT chunks.*, path, about, pages.chunks "
            f"FROM chunks JOIN pages ON pages.id = chunks.id >> {PAGE_SHIFT}"
        )
        for row in self._execute(f"{query} WHERE {condition}", values):
            sentences = [*map(Sentence._make, json.loads(row[6]))]
            yield Indexed._make((*row[:6], sentences, json.loads(row[7]), *row[8:]))


def ask_key(ask: str) -> str:
    return digest_of(ask)


def id_range(page: int) -> tuple[int, int]:
    return page << PAGE_SHIFT, (page + 1) << PAGE_SHIFT
