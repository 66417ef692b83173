"""Reads files without hanging on one that stalls, as a cloud drive's placeholder can."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from orgbrief import limits
from orgbrief.runtime.files import NotTextError, read_text


class Unreadable(NamedTuple):
    cause: str
    may_pass: bool = False
    """Whether another try could succeed with the file unchanged."""


class Reader:
    def __init__(self) -> None:
        self._patience = 1.0

    def read(self, paths: Sequence[str]) -> list[str | Unreadable]:
        results: list[str | Unreadable] = []
        while len(results) < len(paths):
            results += self._until_a_stall(paths[len(results) :])
        return results

    def _until_a_stall(self, paths: Sequence[str]) -> list[str | Unreadable]:
        done: list[str | Unreadable] = []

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

    def _one(self, path: str) -> str | Unreadable:
        try:
            return read_text(path, limits.PAGE_BYTES)
        except NotTextError as error:
            return Unreadable(error.cause)
        except OSError as error:
            return Unreadable(f"it cannot be read ({error.strerror})", not isinstance(error, PermissionError))
