"""Drops what the launcher should no longer rely on: other versions' packages, and a second-best Python."""

import os
import shutil
import time
from contextlib import suppress

from launcher.environment import DAY, RUNTIME, Stage
from launcher.which_python import is_too_new
from orgbrief.runtime.packages import GROUPS
from orgbrief.runtime.paths import cache_folder

# Each host has its own copy of the plugin, and they may be at different versions.
_DAYS_KEPT = 7


def forget_python_if_too_new() -> None:
    """The next start then looks for a Python again, and finds a better one if it has been installed."""
    if is_too_new():
        with suppress(OSError):
            os.unlink(os.path.join(cache_folder(), "python-command" if os.name == "nt" else "python"))


def prune_other_versions() -> None:
    with suppress(OSError):
        # A group that is seldom used stays for as long as its version of the plugin is in use.
        for folder in (Stage(group).folder for group in GROUPS):
            if os.path.isdir(folder):
                os.utime(folder)
        for entry in list(os.scandir(RUNTIME)):
            if entry.name != "bytecode" and time.time() - entry.stat().st_mtime > _DAYS_KEPT * DAY:
                _remove(entry.path)


def _remove(folder: str) -> None:
    # Renamed first, so that half-removed packages are never taken for ready.
    doomed = f"{folder}~"
    os.rename(folder, doomed)
    shutil.rmtree(doomed, ignore_errors=True)
    shutil.rmtree(os.path.join(RUNTIME, "bytecode"), ignore_errors=True)
