"""Removes the packages of other versions, once no host has used them for a while."""

import os
import time

from launcher.environment import Stage

_DAY = 24 * 3600
# Each host has its own copy of the plugin, and they may be at different versions.
_DAYS_KEPT = 7


def prune_daily(light: Stage, model: Stage) -> None:
    """A stage's folder is dated by its last use, to the day."""
    try:
        if time.time() - os.stat(light.folder).st_mtime > _DAY:
            for stage in (light, model):
                if os.path.isdir(stage.folder):
                    os.utime(stage.folder)
            _remove_unused(light.runtime)
    except OSError:
        return  # a read-only cache can wait


def _remove_unused(runtime: str) -> None:
    import shutil

    for entry in list(os.scandir(runtime)):
        if entry.name == "bytecode" or time.time() - entry.stat().st_mtime < _DAYS_KEPT * _DAY:
            continue
        # Renamed first, so that half-removed packages are never taken for ready.
        doomed = f"{entry.path}~"
        os.rename(entry.path, doomed)
        shutil.rmtree(doomed, ignore_errors=True)
        shutil.rmtree(os.path.join(runtime, "bytecode"), ignore_errors=True)
