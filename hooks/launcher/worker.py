"""Starts the detached process that installs a stage. It carries on if its starter is stopped."""

from __future__ import annotations

import os
import sys
import time

from launcher.environment import RUNTIME, Stage
from orgbrief.runtime import paths
from orgbrief.runtime.platforms import why_no_build

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess

_SECONDS_BETWEEN_TRIES = 30 * 60
_SECONDS_OF_SILENCE = 1


def is_due(stage: Stage) -> bool:
    """Whether no install is under way or has lately failed."""
    last_try = os.stat(stage.log).st_mtime if os.path.exists(stage.log) else 0
    return abs(time.time() - last_try) > _SECONDS_BETWEEN_TRIES


def start_if_due(stage: Stage) -> None:
    """It never waits and never raises."""
    if os.environ.get("ORGBRIEF_NO_BACKGROUND"):
        return
    try:
        if is_due(stage) and not why_no_build(stage.name):
            _start(stage)
    except OSError:
        return


def wait_for(stage: Stage, seconds: float | None) -> None:
    """Returns when the install has ended, well or badly, or after `seconds`."""
    import subprocess

    if why_no_build(stage.name):
        return
    worker = _start(stage)
    try:
        worker.wait(_SECONDS_OF_SILENCE if seconds is None else seconds)
    except subprocess.TimeoutExpired:
        if seconds is not None:
            return
        print(f"orgbrief: installing the {stage.name} packages, once…", file=sys.stderr)
        worker.wait()
    if not stage.is_ready() and not stage.last_failure():
        with open(stage.log, "w", encoding="utf-8") as log:
            log.write("the install was interrupted. Try again.\n")


def _start(stage: Stage) -> subprocess.Popen[bytes]:
    import subprocess

    paths.made_in_cache()
    os.makedirs(stage.folder, exist_ok=True)
    open(stage.log, "wb").close()
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [sys.executable, "-I", "-S", os.environ["ORGBRIEF_LAUNCHER"], "--install", stage.name],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=RUNTIME,
        start_new_session=True,
        creationflags=flags,
    )
