"""Starts the detached process that installs a stage. It carries on if its starter is stopped."""

from __future__ import annotations

import os
import sys
import time

from launcher.environment import Stage
from orgbrief.errors import OrgbriefError
from orgbrief.runtime import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess

_SECONDS_BETWEEN_TRIES = 30 * 60


def start_if_due(stage: Stage) -> None:
    """Starts an install unless one is under way or has lately failed. It never waits and never raises."""
    if os.environ.get("ORGBRIEF_NO_BACKGROUND"):
        return
    try:
        last_try = os.stat(stage.log).st_mtime if os.path.exists(stage.log) else 0
        if abs(time.time() - last_try) > _SECONDS_BETWEEN_TRIES:
            _start(stage)
    except OSError:
        return


def wait_for(stage: Stage, *, seconds: float | None = None, announce: bool = False) -> None:
    import subprocess

    worker = _start(stage)
    try:
        try:
            code = worker.wait(1)
        except subprocess.TimeoutExpired:
            if announce:
                print(f"orgbrief: installing the {stage.name} packages, once…", file=sys.stderr)
            code = worker.wait(seconds)
    except subprocess.TimeoutExpired:
        raise OrgbriefError(
            "its packages are still being installed. The next session will have them."
        ) from None
    if code and not stage.is_ready():
        with open(stage.log, encoding="utf-8") as log:
            raise OrgbriefError(log.readline().strip() or "the install was interrupted. Try again.")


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
        cwd=stage.runtime,
        start_new_session=True,
        creationflags=flags,
    )
