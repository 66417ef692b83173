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


def forget_unserved(view: View, store: Store) -> bool:
    """Deletes the embeddings of texts that have left the index, and of pages that are withheld.

    Returns False if another process's reading keeps them in SQLite's log for now.
    """
    from orgbrief.pages.gate import OTHER_SCOPE  # a search of unchanged pages has no time to load the gate

    stored = _stored_names()
    for name in stored:
        # What another version stored cannot be sorted out, and is of no use to this one.
        if not name.startswith(tuple(map(_name_of, MODELS.values()))):
            with suppress(OSError):
                os.unlink(os.path.join(_folder(), name))
    keys = store.dropped_keys()
    # A page for another scope is no secret, and another project may be serving it.
    files = [file_id(view, path) for path, reason in view.catalog.withheld().items() if reason != OTHER_SCOPE]
    if not keys and not files:
        return True
    used = [model for model in MODELS.values() if any(name.startswith(_name_of(model)) for name in stored)]
    emptied = [_delete(database_of(view, model), keys, files) for model in used]
    return all(emptied)


def _delete(database: sqlite3.Connection, keys: list[str], files: list[str]) -> bool:
    query = "SELECT key FROM uses WHERE file IN (SELECT value FROM json_each(?))"
    if keys := [*keys, *(key for (key,) in database.execute(query, [json.dumps(files)]))]:
        with writing(database):
            for table in ("embeddings", "uses"):
                query = f"DELETE FROM {table} WHERE key IN (SELECT value FROM json_each(?))"
                database.execute(query, [json.dumps(keys)])
    is_busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_busy


def _name_of(model: Model) -> str:
    return f"{_PREFIX}{model.name}-{model.identity}"


def _folder() -> str:
    return os.path.join(paths.cache_folder(), "orgs", "shared")


def _stored_names() -> list[str]:
    try:
        return [name for name in os.listdir(_folder()) if name.startswith(_PREFIX)]
    except OSError:
        return []
