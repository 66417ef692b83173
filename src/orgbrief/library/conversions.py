"""Word documents and PDFs, converted once and kept in the library's cache, already gated and masked."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from orgbrief.library.reader import Reader, Unreadable, read_bytes
from orgbrief.pages.order import SLOW_FORMATS, kind_of
from orgbrief.runtime import packages, paths
from orgbrief.runtime.background import Job
from orgbrief.runtime.code import fingerprint
from orgbrief.runtime.digest import digest, digest_of
from orgbrief.runtime.files import write_atomically

if TYPE_CHECKING:
    from orgbrief.library.conversion_process import Converter
    from orgbrief.library.library import Library
    from orgbrief.pages.gate import Policy
    from orgbrief.pages.page import Page, Withheld

_FOLDER = "converted"


def conversion_job(library: Library) -> Job:
    return Job(f"converting-{library.key}")


class Conversions:
    def __init__(self, library: Library, *, waits: bool) -> None:
        """Unless it `waits`, a document that is not converted yet is left to the background."""
        self._library = library
        # A scratch library has no background, and keeps nothing on disk.
        self._waits = waits or library.is_scratch
        self._folder = library.cache_folder and Path(library.cache_folder, _FOLDER)
        self._reader = Reader(read_bytes)
        self._converter: Converter | None = None
        self._missing_packages: dict[str, str] = {}
        self._has_pending = False

    def page(self, path: str, policy: Policy) -> Page | Withheld | Unreadable:
        from orgbrief.library.conversion_process import decoded, encoded

        entry = self._entry(path)
        if not self._waits and not (entry and os.path.exists(entry)):
            return self._pending()
        [data] = self._reader.read([self._library.file_of(path)])
        stamp = digest_of(
            fingerprint(), policy, data if isinstance(data, Unreadable) else digest(data)
        ).encode()
        if entry and (kept := _kept(entry, stamp)):
            return decoded(kept)
        if isinstance(data, Unreadable) and data.may_pass:
            return data
        self.forget(path)  # it may have turned confidential
        if not self._waits:
            return self._pending()
        result = data if isinstance(data, Unreadable) else self._converted(path, data, policy, stamp)
        if entry and not (isinstance(result, Unreadable) and result.may_pass):
            line = encoded(result)
            with suppress(OSError):
                paths.made_in_cache()
                write_atomically(str(entry), b" ".join([stamp, digest(line).encode(), line]), durable=False)
        return result

    def forget(self, path: str) -> None:
        if entry := self._entry(path):
            with suppress(OSError):
                entry.unlink()

    def keep_only(self, listed: Iterable[str]) -> None:
        """Forgets the documents that are gone or ignored."""
        if self._folder and self._folder.is_dir():
            wanted = {self._entry(path) for path in listed if kind_of(path) in SLOW_FORMATS}
            for entry in set(self._folder.glob("*.json")) - wanted:
                entry.unlink(missing_ok=True)

    def start_on_pending(self) -> None:
        """Has the documents that were asked for in vain converted in the background."""
        if self._has_pending:
            conversion_job(self._library).start(["index", "--background", *self._library.reopening])

    def close(self) -> None:
        if self._converter:
            self._converter.close()

    def _entry(self, path: str) -> Path | None:
        name = digest_of(self._library.source_of(path).identity, path)
        return self._folder / f"{name}.json" if self._folder else None

    def _pending(self) -> Unreadable:
        self._has_pending = True
        fault = conversion_job(self._library).fault
        return Unreadable(fault or "it is not converted yet", may_pass=True, is_pending=not fault)

    def _converted(
        self, path: str, data: bytes, policy: Policy, stamp: bytes
    ) -> Page | Withheld | Unreadable:
        from orgbrief.library.conversion_process import Converter, decoded

        # Other projects may serve the same source.
        if entry := self._entry(path):
            for theirs in glob.glob(
                os.path.join(glob.escape(str(entry.parents[2])), "*", _FOLDER, entry.name)
            ):
                if kept := _kept(Path(theirs), stamp):
                    return decoded(kept)
        kind = kind_of(path)
        if kind not in self._missing_packages:
            with suppress(packages.PackagesError):
                packages.require(kind)
            self._missing_packages[kind] = packages.fault(kind)
            self.close()  # a child that is running does not see new packages
        if fault := self._missing_packages[kind]:
            return Unreadable(fault, may_pass=True)
        self._converter = self._converter or Converter()
        return self._converter.convert(path, data, policy)


def _kept(entry: Path, stamp: bytes) -> bytes | None:
    """The stored result, if it is whole and was made from the same bytes, policy and code."""
    try:
        its_stamp, checksum, line = entry.read_bytes().split(b" ", 2)
    except (OSError, ValueError):
        return None
    return line if (its_stamp, checksum) == (stamp, digest(line).encode()) else None
