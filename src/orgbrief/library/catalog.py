"""The parsed pages, as the cache holds them. Of a withheld page it has only the reason and the notice."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from orgbrief.pages.links import page_links
from orgbrief.pages.order import reading_order
from orgbrief.pages.page import Card, Field, Finding
from orgbrief.sources.listing import Listing

SCHEMA = """
CREATE TABLE files (
    path TEXT PRIMARY KEY, signature TEXT, hash TEXT, earlier_hash TEXT, version TEXT, card TEXT,
    withheld TEXT, notice TEXT, findings TEXT
) WITHOUT ROWID;
CREATE TABLE bodies (path TEXT PRIMARY KEY, header TEXT, notes TEXT, fields TEXT);
CREATE TABLE link_stems (source TEXT, stem TEXT, PRIMARY KEY (source, stem)) WITHOUT ROWID;
CREATE TABLE notes (path TEXT PRIMARY KEY, signature TEXT, hash TEXT, findings TEXT) WITHOUT ROWID;
CREATE INDEX notes_by_hash ON notes (hash);
CREATE TABLE state (listing TEXT, revision TEXT);
INSERT INTO state VALUES ('', '')
"""


class Catalog:
    def __init__(self, database: sqlite3.Connection, listing: Listing) -> None:
        self._database = database
        self.listing = listing
        synced_with, revision = database.execute("SELECT listing, revision FROM state").fetchone()
        self.revision: str = revision
        """Changes whenever a visible page, or its notes, do."""
        self.is_settled: bool = synced_with == listing.digest
        """Whether the same listing is sure to give the same pages again."""

    def versions(self) -> dict[str, str]:
        """For each visible page, a hash of its text and notes."""
        return dict(self._database.execute("SELECT path, version FROM files WHERE card NOTNULL"))

    def hashes(self) -> dict[str, str]:
        """For each visible page, the hash that its notes are keyed by."""
        return dict(self._database.execute("SELECT path, hash FROM files WHERE card NOTNULL"))

    def cards(self) -> list[Card]:
        """The visible pages, in reading order."""
        rows = _loaded(self._database.execute("SELECT card FROM files WHERE card NOTNULL"))
        return sorted(map(Card._make, rows), key=lambda card: reading_order(card.path))

    def card(self, path: str) -> Card:
        row = self._database.execute(
            "SELECT card FROM files WHERE path = ? AND card NOTNULL", [path]
        ).fetchone()
        if not row:
            raise KeyError(path)
        return Card._make(json.loads(row[0]))

    def fields(self, path: str) -> list[Field]:
        return [*map(Field.from_json, self._body("fields", path) or ())]

    def header(self, path: str) -> dict[str, list[str]]:
        return self._body("header", path) or {}

    def headers(self) -> dict[str, dict[str, list[str]]]:
        rows = self._database.execute("SELECT path, header FROM bodies")
        return {path: json.loads(header) for path, header in rows}

    def links(self, path: str) -> list[str]:
        """The page's link targets, as written."""
        return page_links(self.fields(path), self.header(path))

    def linking_to(self, stems: Iterable[str]) -> set[str]:
        """The pages with a link, or a term bound by their notes, that may lead to a page with these stems."""
        query = "SELECT source FROM link_stems WHERE stem IN (SELECT value FROM json_each(?))"
        return {source for (source,) in self._database.execute(query, [json.dumps(list(stems))])}

    def notes(self, path: str) -> dict[str, Any]:
        """The page's current notes, in the shape of `notes.Notes`; empty if it has none."""
        return self._body("notes", path) or {}

    def notes_files(self) -> dict[str, list[str] | None]:
        """For each notes file, the visible pages whose text it is about; None if it is damaged."""
        pages: dict[str, list[str]] = {}
        for path, *hashes in self._database.execute(
            "SELECT path, hash, earlier_hash FROM files WHERE card NOTNULL"
        ):
            for page_hash in set(hashes):
                pages.setdefault(page_hash, []).append(path)
        files = self._database.execute("SELECT path, hash FROM notes")
        return {file: pages.get(about, []) if about else None for file, about in files}

    def asks(self, path: str) -> dict[str, list[str]]:
        """By heading, the questions that the notes say a section answers."""
        asks: dict[str, list[str]] = {}
        for section in self.notes(path).get("sections", ()):
            asks.setdefault(section["heading"], []).extend(section["asks"])
        return asks

    def count_mentions(self, word: str, at_most: int) -> int:
        """How many visible pages have `word`, in any ASCII letter case. It stops at `at_most`."""
        query = "SELECT count(*) FROM (SELECT 1 FROM bodies WHERE fields LIKE ? LIMIT ?)"
        count: int = self._database.execute(query, [f"%{word}%", at_most]).fetchone()[0]
        return count

    def withheld(self) -> dict[str, str]:
        """Reasons by path. For the folder's owner alone: no exit may name these pages."""
        return dict(self._database.execute("SELECT path, withheld FROM files WHERE withheld NOTNULL"))

    def notices(self) -> dict[str, str]:
        """The `notice:` lines of withheld pages, by path. The lines may be served; the paths may not."""
        return dict(self._database.execute("SELECT path, notice FROM files WHERE notice != ''"))

    def findings(self) -> list[Finding]:
        query = "SELECT findings FROM {} WHERE findings != '[]'"
        rows = self._database.execute(f"{query.format('files')} UNION ALL {query.format('notes')}")
        skipped = [Finding(path, "skipped", reason) for path, reason in self.listing.skipped.items()]
        return sorted([*skipped, *(Finding._make(finding) for row in _loaded(rows) for finding in row)])

    def _body(self, column: str, path: str) -> Any:
        row = self._database.execute(f"SELECT {column} FROM bodies WHERE path = ?", [path]).fetchone()
        return row and json.loads(row[0])


def _loaded(rows: Iterable[tuple[str]]) -> list[Any]:
    # One call to the parser is several times as fast as one for each row.
    loaded: list[Any] = json.loads(f"[{','.join(text for (text,) in rows)}]")
    return loaded
