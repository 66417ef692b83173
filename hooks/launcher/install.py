"""Builds a stage under a lock and renames it into place, so that a kill leaves it whole or absent."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from launcher.environment import Stage
from launcher.installers import InstallerError, fetch_packages
from orgbrief.errors import describe
from orgbrief.runtime.platforms import MODEL_GROUPS


def install(stage: Stage) -> int:
    """Returns an exit code. A failure's cause is the first line of the stage's log."""
    if stage.name in MODEL_GROUPS:
        _lower_priority()  # they are the largest by far, and no brief waits for them
    log = Path(stage.log)
    with _locked(Path(stage.folder, "install.lock")):
        if stage.is_ready():
            return 0
        if log.stat().st_size:
            return 1  # the install that we queued behind has just failed
        try:
            _build(stage)
        except InstallerError as error:
            log.write_text(f"{error} See {log}\n\n{error.output}", encoding="utf-8")
        except OSError as error:
            log.write_text(f"{describe(error)}\n", encoding="utf-8")
    return 0 if stage.is_ready() else 1


def _build(stage: Stage) -> None:
    for abandoned in Path(stage.folder).glob("build-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # The name is new each time, because the installer of a killed build may still be writing to its own.
    with tempfile.TemporaryDirectory(prefix="build-", dir=stage.folder, ignore_cleanup_errors=True) as build:
        fetch_packages(Path(stage.lock), Path(build)).rename(stage.packages)


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes
        from subprocess import IDLE_PRIORITY_CLASS

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, IDLE_PRIORITY_CLASS)
    else:
        os.nice(10)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system's own lock, which ends with its holder."""
    with path.open("ab") as file:
        while not _took_lock(file.fileno()):
            time.sleep(0.05)
        yield


def _took_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
