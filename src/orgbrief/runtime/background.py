"""Starts low-priority processes for slow work, and remembers how each job went."""

import os
import sys
import time

from orgbrief.runtime import paths
from orgbrief.runtime.memo import keep, recall

_SECONDS_BETWEEN_STARTS = 60
_SECONDS_AFTER_A_FAULT = 30 * 60


def own_command() -> str:
    """How the user can run orgbrief. A plugin install puts nothing on their PATH."""
    if launcher := os.environ.get("ORGBRIEF_LAUNCHER"):
        script = os.path.join(os.path.dirname(launcher), "orgbrief")
        return f'"{script}.cmd"' if sys.platform == "win32" else f'sh "{script}"'
    return "orgbrief"


class Job:
    """Work that any process may ask for. It is not started again while it is fresh or has lately failed."""

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self, arguments: list[str]) -> None:
        """Runs `orgbrief ARGUMENT...`, and does not wait for it."""
        if os.environ.get("ORGBRIEF_NO_BACKGROUND"):
            return
        not_before, fault = self._state()
        if 0 < not_before - time.time() <= _SECONDS_AFTER_A_FAULT:
            return
        # Where the cache cannot be written, the job could store nothing either.
        if keep(self._name, None, (time.time() + _SECONDS_BETWEEN_STARTS, fault)):
            start_detached(arguments)

    def record(self, fault: str = "") -> None:
        keep(self._name, None, (time.time() + _SECONDS_AFTER_A_FAULT if fault else 0, fault))

    @property
    def fault(self) -> str:
        """Why the last run failed, if it did."""
        return self._state()[1]

    def _state(self) -> tuple[float, str]:
        return recall(self._name, None) or (0, "")


def start_detached(arguments: list[str]) -> None:
    import subprocess

    launcher = os.environ.get("ORGBRIEF_LAUNCHER")
    entry = ["-I", "-S", launcher] if launcher else ["-P", "-m", "orgbrief"]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
    subprocess.Popen(
        [sys.executable, *entry, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=paths.cache_folder(),
        # It runs in another folder, and must find the same code as this process. The launcher finds its own.
        env=os.environ | {"PYTHONPATH": "" if launcher else os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
        creationflags=flags,
    )
