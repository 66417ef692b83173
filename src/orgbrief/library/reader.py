"""Reads files without hanging on one that stalls, as a cloud drive's placeholder can."""

import os
import stat
import threading
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from orgbrief import limits
from orgbrief.runtime.files import NotTextError, read_text

DOCUMENT_BYTES = 100_000_000

Content = TypeVar("Content")


class Unreadable(NamedTuple):
    cause: str
    may_pass: bool = False
    """Whether another try could succeed with the file unchanged."""
    is_pending: bool = False
    """Whether nothing is wrong, and the page is only still to come."""


def read_page_text(file: str) -> str:
    return read_text(file, limits.PAGE_BYTES)


def read_bytes(file: str) -> bytes:
    status = os.stat(file)
    if not stat.S_ISREG(status.st_mode):
        raise NotTextError(file, "it is not a regular file")
    if status.st_size > DOCUMENT_BYTES:
        raise NotTextError(file, f"it is larger than the limit of {DOCUMENT_BYTES:,} bytes")
    with open(file, "rb") as document:
        return document.read()


class Reader(Generic[Content]):
    def __init__(self, read_file: Callable[[str], Content]) -> None:
        self._read_file = read_file
        self._patience = 1.0

    def read(self, paths: Sequence[str]) -> list[Content | Unreadable]:
        results: list[Content | Unreadable] = []
        while len(results) < len(paths):
            results += self._until_a_stall(paths[len(results) :])
        return results

    def _until_a_stall(self, paths: Sequence[str]) -> list[Content | Unreadable]:
        done: list[Content | Unreadable] = []

        def work() -> None:
            for path in paths:
                done.append(self._one(path))

        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        before = -1
        while worker.is_alive() and len(done) > before:
            before = len(done)
            worker.join(self._patience)
        results = done.copy()
        if len(results) < len(paths):
            self._patience = max(self._patience / 2, 0.05)  # where one stalls, many may
            results.append(Unreadable("reading it stalls", may_pass=True))
        return results

    def _one(self, path: str) -> Content | Unreadable:
        try:
            return self._read_file(path)
        except NotTextError as error:
            return Unreadable(error.cause)
        except OSError as error:
            return Unreadable(f"it cannot be read ({error.strerror})", not isinstance(error, PermissionError))
