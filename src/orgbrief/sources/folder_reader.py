"""Lists folders so that their files are quick to look up."""

from __future__ import annotations

import os
import sys


class FolderReader:
    """Keeps the last folder open: `stat` through it saves a fifth on following each file's whole path."""

    def __init__(self) -> None:
        self._descriptor: int | None = None

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """They can be looked up only until the next call, and their `path` is not to be used."""
        self.close()
        if sys.platform == "win32":  # where the listing itself brings the times
            return list(os.scandir(folder))
        self._descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        return list(os.scandir(self._descriptor))

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
