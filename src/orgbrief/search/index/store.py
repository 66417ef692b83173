"""A folder's search index: its tables, and how they are read."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orgbrief.search.index.chunks import Sentence

PAGE_SHIFT = 24
"""A chunk's id is its page's id, shifted, plus its place in the page."""
_FTS = """USING fts5(terms, content='', tokenize="ascii tokenchars '+#'")"""
SCHEMA = f"""
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, version TEXT, chunks INT, length INT, about TEXT,
    number INT
);
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, key TEXT, section INT, opens_section INT, context TEXT, heading TEXT,
    sentences TEXT, asks TEXT, context_terms TEXT, terms TEXT, ask_terms TEXT
);
CREATE TABLE signs (page INTEGER PRIMARY KEY, chunks BLOB, signs BLOB);
CREATE TABLE dropped (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX pages_by_number ON pages (number);
CREATE VIRTUAL TABLE chunk_index {_FTS};
CREATE VIRTUAL TABLE page_index {_FTS};
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(chunk_index, row);
CREATE TABLE state (revision TEXT, language TEXT, pages INT, chunks INT, length INT, has_remains INT);
INSERT INTO state VALUES ('', '', 0, 0, 0, 0)
"""


class Totals(NamedTuple):
    revision: str
    language: str
    pages: int
    chunks: int
    length: int
    has_remains: bool
    """Whether the files may still hold terms of a page that is no longer served."""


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
        return Totals._make(self._execute("SELECT * FROM state").fetchone())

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

    def unsigned_pages(self) -> list[int]:
        """The pages whose vectors are not all in the table of signs yet."""
        query = "SELECT id FROM pages EXCEPT SELECT page FROM signs"
        (any_left,) = self._execute("SELECT pages != (SELECT count(*) FROM signs) FROM state").fetchone()
        return [page for (page,) in self._execute(query)] if any_left else []

    def _chunks(self, condition: str, *values: object) -> Iterator[Indexed]:
        query = (
            "SELECT chunks.*, path, about, pages.chunks "
            f"FROM chunks JOIN pages ON pages.id = chunks.id >> {PAGE_SHIFT}"
        )
        for row in self._execute(f"{query} WHERE {condition}", values):
            sentences = [*map(Sentence._make, json.loads(row[6]))]
            yield Indexed._make((*row[:6], sentences, json.loads(row[7]), *row[8:]))


def id_range(page: int) -> tuple[int, int]:
    return page << PAGE_SHIFT, (page + 1) << PAGE_SHIFT
