"""Where the packages for this lock, Python and platform live, and how they get on the path."""

import _imp
import os
import sys
import zlib

_LOCKS = os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "locks")


class Stage:
    """The packages of one lock file, in a folder of their own."""

    def __init__(self, runtime: str, name: str) -> None:
        self.name = name
        self.lock = os.path.join(_LOCKS, f"{name}.txt")
        with open(self.lock, "rb") as lock:
            key = zlib.crc32(_platform().encode() + lock.read())
        self.runtime = runtime
        self.folder = os.path.join(runtime, f"{name}-{sys.implementation.cache_tag}-{key:08x}")
        self.packages = os.path.join(self.folder, "packages")
        # Emptied when an install is asked for, and filled if it fails.
        self.log = os.path.join(self.folder, "install.log")

    def is_ready(self) -> bool:
        return os.path.isdir(self.packages)

    def add_to_path(self) -> None:
        sys.path.append(self.packages)
        if not self.is_ready():
            self._keep_looking()
        elif sys.platform == "win32":
            import site

            site.addsitedir(self.packages)  # pywin32 is found through a .pth file

    def _keep_looking(self) -> None:
        """Python gives up on a missing folder for good, but a running server needs the packages later."""
        from importlib import machinery

        sys.path_importer_cache[self.packages] = machinery.FileFinder(
            self.packages,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        )


def _platform() -> str:
    """What compiled packages must match. On macOS their suffix leaves out the processor."""
    suffix = _imp.extension_suffixes()[0]
    if sys.platform != "win32":
        suffix += os.uname().machine
    return suffix
