"""The cached copy of a git source. All projects that name one address and ref share it."""

from __future__ import annotations

import os
import time

from orgbrief.runtime import paths, quick_json
from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.files import write_atomically
from orgbrief.sources.repository import without_ending

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    T = TypeVar("T")

COPIES = "sources"
FETCH_SECONDS = 900
NAMED_IN = "named-in-"
_HOUR = 3600
_WEEK = 7 * 24 * _HOUR
_SECONDS_BETWEEN_FIRST_TRIES = 120


class Copy:
    """A folder with the files of one commit, and a record that names them. Replacing the record switches."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = os.path.join(paths.cache_folder(), COPIES, name)
        try:
            with open(os.path.join(self.folder, "state.json"), "rb") as file:
                self._tried = os.fstat(file.fileno()).st_mtime
                self._state = quick_json.object_in(file.read().decode(errors="replace")) or {}
        except OSError:
            self._tried, self._state = 0.0, {}

    @property
    def files(self) -> str:
        """The folder that holds the commit's files; empty if there is none yet."""
        name = self._value("files", "")
        folder = os.path.join(self.folder, name)
        return folder if name and os.path.isdir(folder) else ""

    @property
    def commit(self) -> str:
        return self._value("commit", "")

    @property
    def advertised(self) -> str:
        """What the remote listed for the ref when the files were fetched."""
        return self._value("advertised", "")

    @property
    def day(self) -> str:
        """When the remote last confirmed the files, which dates their folder."""
        return time.strftime("%Y-%m-%d", time.localtime(os.path.getmtime(self.files)))

    @property
    def is_stale(self) -> bool:
        return bool(self.files) and time.time() - os.path.getmtime(self.files) > _WEEK

    @property
    def fault(self) -> str:
        """Why the last try failed, if it did."""
        is_overdue = self.is_fetching and self.seconds_since_tried > FETCH_SECONDS
        return self._value("fault", "") or ("its last fetch was cut off" if is_overdue else "")

    @property
    def is_fetching(self) -> bool:
        """Whether a try has begun and not ended. It may also have been killed."""
        return self._value("is_fetching", False)

    @property
    def seconds_since_tried(self) -> float:
        return abs(time.time() - self._tried)

    @property
    def is_due(self) -> bool:
        if self.files:
            return self.seconds_since_tried > _HOUR
        return not self.fault or self.seconds_since_tried > _SECONDS_BETWEEN_FIRST_TRIES

    def record(self, **changes: object) -> None:
        self._state |= changes
        self._tried = time.time()
        paths.made_in_cache(COPIES, self.name)
        write_atomically(os.path.join(self.folder, "state.json"), quick_json.dumps(self._state).encode())

    def note_use(self, settings_file: str) -> None:
        """Keeps which files name this copy, so that it can be removed when none does."""
        path = os.path.join(self.folder, NAMED_IN + digest_of(settings_file))
        if not os.path.exists(path):
            try:
                paths.made_in_cache(COPIES, self.name)
                write_atomically(path, os.fsencode(settings_file), durable=False)
            except OSError:
                return  # a cache that cannot be written is not pruned either

    def _value(self, key: str, default: T) -> T:
        value = self._state.get(key)
        return value if isinstance(value, type(default)) else default


class Remote:
    """A git source as one settings file names it."""

    def __init__(self, entry: dict[str, Any], settings_file: str, base: str) -> None:
        """A local address is relative to `base`."""
        self.name: str = entry["name"]
        self.ref: str = entry.get("ref", "")
        self.written: str = entry["git"]
        """The address as the settings have it, less any password."""
        self.is_local = bool(entry["local"])
        self.address: str = self.written
        if self.is_local:
            self.address = os.path.realpath(os.path.join(base, os.path.expanduser(entry["local"])))
        self.settings_file = settings_file
        self.base = base
        self.full_address = ""
        """With any password, for a source that is in no settings file yet."""
        self.is_trusted = True
        self.place = self.address if self.is_local else without_ending(self.address)
        """The same for the usual ways to write one address."""
        self.copy_name = digest_of(self.place, self.ref)
