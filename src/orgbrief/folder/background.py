"""Starts the one low-priority process that does slow work, and remembers how it went."""

from __future__ import annotations

import os
import sys
import time

from orgbrief.folder import places
from orgbrief.folder.memo import keep, recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.folder.org import Org

_SECONDS_BETWEEN_STARTS = 60
_SECONDS_AFTER_A_FAULT = 30 * 60


def own_command() -> str:
    """How the user can run orgbrief. A plugin install puts nothing on their PATH."""
    if launcher := os.environ.get("ORGBRIEF_LAUNCHER"):
        script = os.path.join(os.path.dirname(launcher), "orgbrief")
        return f'"{script}.cmd"' if sys.platform == "win32" else f'sh "{script}"'
    return "orgbrief"


def start_indexing(org: Org) -> None:
    if org.is_scratch or os.environ.get("ORGBRIEF_NO_BACKGROUND"):
        return
    not_before, fault = _state(org)
    if 0 < not_before - time.time() <= _SECONDS_AFTER_A_FAULT:
        return
    if not keep(_memo(org), None, (time.time() + _SECONDS_BETWEEN_STARTS, fault)):
        return  # it could store nothing either
    import subprocess

    launcher = os.environ.get("ORGBRIEF_LAUNCHER")
    entry = ["-I", "-S", launcher] if launcher else ["-P", "-m", "orgbrief"]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
    subprocess.Popen(
        [sys.executable, *entry, "index", "--background", "--org", org.root],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=places.cache_folder(),
        # It runs in another folder, and must find the same code as this process. The launcher finds its own.
        env=os.environ | {"PYTHONPATH": "" if launcher else os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
        creationflags=flags,
    )


def record_indexing(org: Org, fault: str = "") -> None:
    keep(_memo(org), None, (time.time() + _SECONDS_AFTER_A_FAULT if fault else 0, fault))


def indexing_fault(org: Org) -> str:
    return _state(org)[1]


def _memo(org: Org) -> str:
    return f"indexing-{org.key}"


def _state(org: Org) -> tuple[float, str]:
    return recall(_memo(org), None) or (0, "")
