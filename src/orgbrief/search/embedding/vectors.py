"""Embeddings, stored once for all folders by the hash of their text, and each folder's table of signs."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orgbrief.runtime.database import writing
from orgbrief.runtime.digest import digest_of
from orgbrief.search.embedding.encoder import as_bytes
from orgbrief.search.embedding.model import Model, encoder_of
from orgbrief.search.embedding.models.minilm import MINILM
from orgbrief.search.index.indexer import Progress
from orgbrief.search.index.store import PAGE_SHIFT, Indexed, Store

SCHEMA = f"""
CREATE TABLE embeddings (key TEXT PRIMARY KEY, vector BLOB, owners BLOB, tokens BLOB);
CREATE TABLE uses (key TEXT PRIMARY KEY, day INT) WITHOUT ROWID
/* {MINILM.revision} */
"""
_TEXTS_AT_ONCE = 64
_MOST_THREADS = 4
_DAYS_KEPT, _DAYS_BETWEEN_DATINGS = 45, 7

Texts = dict[str, Sequence[str]]
"""By key, the parts of a text to embed."""


class Stored(NamedTuple):
    vector: bytes
    """A byte for each dimension."""
    owners: bytes
    tokens: bytes
    """A bit for each dimension: its sign."""


def ask_key(ask: str) -> str:
    return digest_of(ask)


def texts_of(chunks: Iterable[Indexed]) -> Texts:
    texts: Texts = {}
    for chunk in chunks:
        texts[chunk.key] = [f"{chunk.context[-300:]}:", *(sentence.text for sentence in chunk.sentences)]
        texts |= {ask_key(ask): [ask] for ask in chunk.asks}
    return texts


def unpacked(signs: bytes, dimensions: int) -> NDArray[np.int8]:
    """Rows of 1 and -1."""
    bits = np.unpackbits(np.frombuffer(signs, np.uint8)).reshape(-1, dimensions)
    return bits.view(np.int8) * np.int8(2) - np.int8(1)


class Vectors:
    def __init__(self, store: Store, shared: sqlite3.Connection, model: Model = MINILM) -> None:
        self.model = model
        self._store = store
        self._shared = shared

    def stored(self, keys: Iterable[str]) -> dict[str, Stored]:
        return {key: Stored(*row) for key, *row in self._select("key, vector, owners, tokens", keys)}

    def embed(self, texts: Texts, run: Callable[..., Iterator[Stored]] = map) -> None:
        rows = [
            (key, *stored) for key, stored in zip(texts, run(self._embedded, texts.values()), strict=True)
        ]
        if rows:
            with writing(self._shared):
                self._shared.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?, ?)", rows)
                self._date(texts)

    def lacking(self, texts: Texts) -> Texts:
        present = {key for (key,) in self._select("key", texts)}
        return {key: parts for key, parts in texts.items() if key not in present}

    def catch_up(self, most_pages: int, most_texts: int) -> None:
        """Completes the first pages that lack their signs, as far as that takes little embedding."""
        pages = []
        for page in self._store.unsigned_pages()[:most_pages]:
            lacking = self.lacking(texts_of(self._store.chunks_of(page)))
            most_texts -= len(lacking)
            if most_texts < 0:
                break
            self.embed(lacking)
            pages.append(page)
        self._sign(pages)

    def complete(self, progress: Progress) -> None:
        pages, ready = self._store.unsigned_pages(), []
        waiting: Texts = {}
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            for done, page in enumerate(pages, 1):
                waiting |= self.lacking(texts_of(self._store.chunks_of(page)))
                ready.append(page)
                if max(len(waiting), len(ready)) >= _TEXTS_AT_ONCE or done == len(pages):
                    items = iter(waiting.items())
                    while batch := dict(islice(items, 2 * _TEXTS_AT_ONCE)):
                        self.embed(batch, pool.map)
                    self._sign(ready)
                    waiting, ready = {}, []
                    progress("Embedding", done, len(pages))

    def tidy(self) -> None:
        """Dates this folder's embeddings, and drops those that no folder has had for a while."""
        rows = self._store.database.execute("SELECT id, key, asks FROM chunks")
        keys = {key: chunk for chunk, own, asks in rows for key in (own, *map(ask_key, json.loads(asks)))}
        with writing(self._shared):
            self._date(keys)
            old = [_today() - _DAYS_KEPT]
            self._shared.execute(
                "DELETE FROM embeddings WHERE key IN (SELECT key FROM uses WHERE day < ?)", old
            )
            self._shared.execute("DELETE FROM uses WHERE day < ?", old)
        # The shared store may have been pruned or rebuilt since the pages were signed.
        if lost := {keys[key] >> PAGE_SHIFT for key in self.lacking(dict.fromkeys(keys, ()))}:
            with writing(self._store.database):
                self._store.database.executemany("DELETE FROM signs WHERE page = ?", zip(lost))

    def signs(self) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        """The signs of every vector in the folder, and the chunk that each leads to."""
        rows = self._store.database.execute("SELECT chunks, signs FROM signs").fetchall()
        chunks, signs = (b"".join([row[column] for row in rows]) for column in (0, 1))
        return np.frombuffer(chunks, np.int64), np.frombuffer(signs, np.uint64).reshape(
            -1, self.model.dimensions // 64
        )

    def _sign(self, pages: Sequence[int]) -> None:
        if not pages:
            return
        with writing(self._store.database):
            for page in pages:
                # Read again under the lock, since the page may have changed while it was embedded.
                leads = [
                    (chunk.id, key) for chunk in self._store.chunks_of(page) for key in texts_of([chunk])
                ]
                vectors = dict(self._select("key, vector", (key for _, key in leads)))
                if all(key in vectors for _, key in leads):
                    chunks = np.array([chunk for chunk, _ in leads], np.int64)
                    signs = np.packbits(
                        np.frombuffer(b"".join(vectors[key] for _, key in leads), np.int8) > 0
                    )
                    self._store.database.execute(
                        "INSERT OR REPLACE INTO signs SELECT id, ?, ? FROM pages WHERE id = ?",
                        [chunks.tobytes(), signs.tobytes(), page],
                    )

    def _select(self, columns: str, keys: Iterable[str]) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM embeddings WHERE key IN (SELECT value FROM json_each(?))"
        return self._shared.execute(query, [json.dumps([*keys])])

    def _date(self, keys: Iterable[str]) -> None:
        self._shared.execute(
            "INSERT INTO uses SELECT value, :day FROM json_each(:keys) WHERE 1 "
            f"ON CONFLICT (key) DO UPDATE SET day = :day WHERE day < :day - {_DAYS_BETWEEN_DATINGS}",
            {"day": _today(), "keys": json.dumps([*keys])},
        )

    def _embedded(self, parts: Sequence[str]) -> Stored:
        vector, tokens, owners = encoder_of(self.model).embed(parts)
        return Stored(as_bytes(vector), owners.tobytes(), np.packbits(tokens > 0).tobytes())


def _today() -> int:
    return int(time.time() // 86_400)
