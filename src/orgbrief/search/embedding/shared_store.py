"""Where embeddings are kept: once for all folders, by the hash of their text, in a database for each model.

A text can be read back from its tokens' vectors, so they go when it is no longer served. None of this needs
the model's packages, since it must happen with the model off too.
"""

import json
import os
import sqlite3
from contextlib import suppress

from orgbrief.library.view import View
from orgbrief.runtime import paths
from orgbrief.runtime.database import writing
from orgbrief.runtime.digest import digest_of
from orgbrief.search.embedding.model import Model
from orgbrief.search.embedding.models import MODELS
from orgbrief.search.index.store import Store

_PREFIX = "embeddings-"
_SCHEMA = """
CREATE TABLE embeddings (key TEXT PRIMARY KEY, vector BLOB, owners BLOB, tokens BLOB);
CREATE TABLE uses (key TEXT, file TEXT, day INT, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE INDEX uses_by_file ON uses (file)
"""


def database_of(view: View, model: Model) -> sqlite3.Connection:
    return view.database(_name_of(model), _SCHEMA, shared=True)


def file_id(view: View, path: str) -> str:
    """Names a page's file alike for every library that mounts it."""
    return digest_of(view.library.file_of(path))


def forget_unserved(view: View, store: Store) -> None:
    """Deletes the embeddings of texts that have left the index, and of pages that never entered it."""
    dropped = store.dropped_keys()
    withheld = [file_id(view, path) for path in view.catalog.withheld()]
    stored = _stored_names()
    for model in MODELS.values():
        if any(name.startswith(_name_of(model)) for name in stored):
            database = database_of(view, model)
            query = "SELECT key FROM uses WHERE file IN (SELECT value FROM json_each(?))"
            _delete(
                database, [*dropped, *(key for (key,) in database.execute(query, [json.dumps(withheld)]))]
            )
    # What another version stored cannot be sorted out, and is of no use to this one.
    for name in stored:
        if not name.startswith(tuple(map(_name_of, MODELS.values()))):
            with suppress(OSError):
                os.unlink(os.path.join(_folder(), name))


def _delete(database: sqlite3.Connection, keys: list[str]) -> None:
    if not keys:
        return
    with writing(database):
        for table in ("embeddings", "uses"):
            query = f"DELETE FROM {table} WHERE key IN (SELECT value FROM json_each(?))"
            database.execute(query, [json.dumps(keys)])
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log would keep them


def _name_of(model: Model) -> str:
    return f"{_PREFIX}{model.name}-{model.identity}"


def _folder() -> str:
    return os.path.join(paths.cache_folder(), "orgs", "shared")


def _stored_names() -> list[str]:
    try:
        return [name for name in os.listdir(_folder()) if name.startswith(_PREFIX)]
    except OSError:
        return []
