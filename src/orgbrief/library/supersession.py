"""Marks, in the catalog, the pages that say nothing of their end but that another page supersedes."""

import json
import sqlite3

from orgbrief.pages.page import Card
from orgbrief.pages.predecessors import successors_by_claim
from orgbrief.pages.status_words import SUPERSEDED
from orgbrief.runtime.database import as_json

# A marked page's version ends in this and its successor, so that what is derived from it is made again.
_MARK = ">"


def mark_superseded(database: sqlite3.Connection) -> None:
    """Also takes a mark away once the claim is gone, or the page that made it is withheld."""
    any_concerned = "SELECT 1 FROM files WHERE json_array_length(card, ?) OR instr(version, ?)"
    if not database.execute(any_concerned, [f"$[{Card._fields.index('replaces')}]", _MARK]).fetchone():
        return
    stored = database.execute("SELECT card, version FROM files WHERE card NOTNULL").fetchall()
    own = [(_as_written(Card._make(json.loads(card)), version), version) for card, version in stored]
    successors = successors_by_claim([card for card, _ in own])
    for card, stored_version in own:
        version = stored_version.partition(_MARK)[0]
        if successor := successors.get(card.path):
            card = card._replace(status=SUPERSEDED, successor=successor)
            version += _MARK + successor
        if version != stored_version:
            database.execute(
                "UPDATE files SET card = ?, version = ? WHERE path = ?", [as_json(card), version, card.path]
            )


def _as_written(card: Card, version: str) -> Card:
    return card._replace(status="", successor="") if _MARK in version else card
