"""The record of what assistants were given, asked for and refused. It holds no prompt or page text."""

from __future__ import annotations

import json
import os
import time

from orgbrief.folder import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def record(session: str, event: str, **details: object) -> None:
    """Appends one line, which no other process can split. A cache that is read-only loses only the trace."""
    now = time.gmtime()
    entry = {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", now), "session": session, "event": event, **details}
    try:
        path = os.path.join(places.made_in_cache("trace"), time.strftime("%Y-%m-%d.jsonl", now))
        with open(path, "ab", buffering=0) as file:
            is_first_today = not file.tell()
            # The line break comes first, so that a line cut off by a kill costs no other.
            file.write(f"\n{json.dumps(entry)}".encode())
    except OSError:
        return
    if is_first_today:
        from orgbrief.folder.pruning import prune_cache

        prune_cache()


def newest_first() -> Iterator[dict[str, Any]]:
    folder = os.path.join(places.cache_folder(), "trace")
    for name in sorted(os.listdir(folder) if os.path.isdir(folder) else (), reverse=True):
        with open(os.path.join(folder, name), "rb") as file:
            lines = file.readlines()
        for line in reversed(lines):
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            if isinstance(entry, dict) and {"time", "session", "event"} <= entry.keys():
                yield entry
