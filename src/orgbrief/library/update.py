"""Brings the catalog into step with the files, reading only those that changed."""

from __future__ import annotations

import sqlite3
import time
from typing import TYPE_CHECKING

from orgbrief.errors import BusyError
from orgbrief.runtime.database import writing
from orgbrief.runtime.digest import digest_of
from orgbrief.sources.listing import Listing
from orgbrief.sources.walk import Signature

if TYPE_CHECKING:
    from orgbrief.library.intake import Intake
    from orgbrief.library.library import Library

# Others wait while one process writes, so it commits often.
_TURN_SECONDS = 0.5
_FILES_AT_ONCE = 32
# Where several cores share a batch, it must be worth starting the processes.
_SHARED_FILES_AT_ONCE = 256
_BYTES_AT_ONCE = 2_000_000
# A session's start has no other limit, and must end before its host gives up on it.
_SECONDS_FOR_AN_INSTALL = 20


def update_catalog(
    database: sqlite3.Connection, listing: Listing, library: Library, patience: float | None
) -> None:
    if database.execute("SELECT listing FROM state").fetchone()[0] == listing.digest:
        return
    from orgbrief.library import purging
    from orgbrief.library.conversions import Conversions
    from orgbrief.library.intake import Intake
    from orgbrief.library.loader import Loader, install_readers

    purging.record_sources(library)
    install_readers(listing.pages, _SECONDS_FOR_AN_INSTALL if patience is None else patience)
    conversions = Conversions(library, waits=False)
    intake = Intake(database, listing, Loader(library.sources, library.settings, conversions))
    try:
        _take_in_turns(database, listing, intake, None if patience is None else time.monotonic() + patience)
    finally:
        conversions.start_on_pending()
        if intake.has_dropped_a_page:
            conversions.keep_only(listing.pages)
            purging.purge_own_cache(library, database)
        if intake.newly_withheld:
            purging.purge_other_caches(library, intake.newly_withheld)


def _take_in_turns(
    database: sqlite3.Connection, listing: Listing, intake: Intake, deadline: float | None
) -> None:
    from orgbrief.library.supersession import mark_superseded

    tables = (("notes", listing.notes, intake.take_notes), ("files", listing.pages, intake.take_pages))
    taken: set[str] = set()
    while True:
        with writing(database, deadline):
            turn_ends = time.monotonic() + _TURN_SECONDS
            left = 0
            for table, signatures, take in tables:
                if left:
                    break  # pages look their notes up, so all notes go first
                pending = [path for path in _differing(database, table, signatures) if path not in taken]
                while pending and time.monotonic() < turn_ends:
                    batch = _take_batch(pending, signatures)
                    take(batch)
                    taken.update(batch)
                left = len(pending)
            if not left:
                mark_superseded(database)
            in_step = not left and not any(_differing(database, *table[:2]) for table in tables)
            versions = database.execute("SELECT group_concat(version) FROM files").fetchone()
            database.execute(
                "UPDATE state SET listing = ?, revision = ?",
                [listing.digest if in_step else "", digest_of(*versions)],
            )
        if not left:
            return
        if deadline is not None and time.monotonic() > deadline:
            raise BusyError(f"{left:,} files are still to be read")


def _take_batch(pending: list[str], signatures: dict[str, Signature]) -> list[str]:
    from orgbrief.runtime.parallel import usable_cores

    most_files = _SHARED_FILES_AT_ONCE if usable_cores() > 1 else _FILES_AT_ONCE
    batch: list[str] = []
    size = 0
    while pending and len(batch) < most_files and size < _BYTES_AT_ONCE:
        batch.append(pending.pop())
        size += int(signature[0]) if (signature := signatures.get(batch[-1])) else 0
    return batch


def _differing(database: sqlite3.Connection, table: str, signatures: dict[str, Signature]) -> list[str]:
    """The paths that were added, changed or removed, or that may have been."""
    stored = dict(database.execute(f"SELECT path, signature FROM {table}"))
    changed = [path for path, now in signatures.items() if stored.pop(path, None) != str(now) or not now]
    return [*changed, *stored]
