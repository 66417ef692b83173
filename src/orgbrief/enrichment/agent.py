"""Runs the user's agent command on one task."""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.pages.secrets import mask_secrets

_FILE_NAME = re.compile(r"(?<!\S)[\w.-]*[./][\w./-]+(?!\S)")


class Agent:
    def __init__(self, command: str, seconds: float) -> None:
        self._command = _FILE_NAME.sub(_from_anywhere, command)
        self._seconds = seconds
        self._stopped = threading.Event()

    def ask(self, task: dict[str, Any]) -> str:
        """Its streams are files, so that neither side can block the other."""
        with tempfile.TemporaryDirectory(prefix="orgbrief-", ignore_cleanup_errors=True) as scratch:
            given, answer, complaints, folder = (Path(scratch, name) for name in ("in", "out", "err", "work"))
            folder.mkdir()
            given.write_text(json.dumps(task), encoding="ascii")
            with given.open("rb") as stdin, answer.open("wb") as stdout, complaints.open("wb") as stderr:
                process = subprocess.Popen(
                    self._command,
                    shell=True,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=folder,
                    env=os.environ | {"ORGBRIEF_NESTED": "1", "PWD": str(folder)},
                    start_new_session=True,
                )
            try:
                code = self._wait(process, [answer, complaints])
            finally:
                _end(process)
            output, said = (path.read_text("utf-8-sig", "replace").strip() for path in (answer, complaints))
        if code:
            raise OrgbriefError(f"the agent exited with {code}: {mask_secrets(said or output)[-400:]}")
        return output

    def stop(self) -> None:
        self._stopped.set()

    def _wait(self, process: subprocess.Popen[bytes], outputs: list[Path]) -> int:
        deadline = time.monotonic() + self._seconds
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
            if sum(path.stat().st_size for path in outputs) > limits.INPUT_BYTES:
                raise OrgbriefError(f"the agent printed more than {limits.INPUT_BYTES:,} bytes")
            if process.returncode is not None:
                return process.returncode
            if self._stopped.is_set() or time.monotonic() > deadline:
                raise OrgbriefError(f"the agent timed out: no answer in {self._seconds:g} s (see --timeout)")


def _from_anywhere(name: re.Match[str]) -> str:
    """The agent runs in a scratch folder, where `./agent.py` would not be found."""
    if not os.path.isfile(name[0]):
        return name[0]
    path = os.path.abspath(name[0])
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(path)


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.wait()
