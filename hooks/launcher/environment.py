"""Where the packages for this lock, Python and platform live, and how they get on the path."""

import _imp
import os
import sys
import time

from orgbrief.runtime.digest import digest
from orgbrief.runtime.paths import cache_folder

RUNTIME = os.path.realpath(os.path.join(cache_folder(), "runtime"))
DAY = 24 * 3600
_LOCKS = os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "locks")


class Stage:
    """The packages of one lock file, in a folder of their own."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lock = os.path.join(_LOCKS, f"{name}.txt")
        with open(self.lock, "rb") as lock:
            key = digest(_platform().encode() + lock.read())[:8]
        self.folder = os.path.join(RUNTIME, f"{name}-{sys.implementation.cache_tag}-{key}")
        self.packages = os.path.join(self.folder, "packages")
        # Emptied when an install is asked for, and filled if it fails.
        self.log = os.path.join(self.folder, "install.log")

    def is_ready(self) -> bool:
        return os.path.isdir(self.packages)

    def last_failure(self) -> str:
        try:
            with open(self.log, encoding="utf-8") as log:
                return log.readline().strip()
        except OSError:
            return ""

    def add_to_path(self) -> bool:
        """Returns whether this is the stage's first use today. Its folder is dated by its last use."""
        sys.path.append(self.packages)
        if sys.platform == "win32":
            import site

            site.addsitedir(self.packages)  # pywin32 is found through a .pth file
        try:
            if time.time() - os.stat(self.folder).st_mtime > DAY:
                os.utime(self.folder)
                return True
        except OSError:
            pass  # a read-only cache is not pruned either
        return False


def _platform() -> str:
    """What compiled packages must match. On macOS their suffix leaves out the processor."""
    suffix = _imp.extension_suffixes()[0]
    if sys.platform != "win32":
        suffix += os.uname().machine
    return suffix
