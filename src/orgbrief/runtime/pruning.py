"""Removes what the cache no longer needs."""

import os
import shutil
import time
from contextlib import suppress

from orgbrief.runtime import paths

_DAYS_KEPT = {"trace": 14, "sessions": 30, "memos": 30, "orgs": 30}


def prune_cache() -> None:
    for folder, days in _DAYS_KEPT.items():
        oldest = time.time() - days * 24 * 3600
        with suppress(OSError):
            for entry in os.scandir(os.path.join(paths.cache_folder(), folder)):
                # SQLite makes and removes its journal beside a database, which dates the folder's last use.
                if entry.name != "shared" and entry.stat().st_mtime < oldest:
                    (shutil.rmtree if entry.is_dir() else os.unlink)(entry.path)
