"""Reads the host's JSON from stdin, without waiting for a host that leaves it open."""

from __future__ import annotations

import _thread
import json
import os

from orgbrief.errors import OrgbriefError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS = 1.0


def read_payload() -> dict[str, Any]:
    """No input at all is an empty payload, so that a hook can be tried by hand."""
    received = bytearray()
    parsed: list[object] = []
    done = _thread.allocate_lock()

    def read() -> None:
        try:
            while not parsed and (chunk := os.read(0, 1 << 20)):
                received.extend(chunk)
                if chunk.rstrip().endswith(b"}"):
                    parsed.extend(_parse(received))
        except OSError:
            pass  # stdin is closed
        finally:
            done.release()

    done.acquire()
    _thread.start_new_thread(read, ())  # `threading` takes a millisecond to import
    done.acquire(timeout=_SECONDS)
    if parsed and isinstance(parsed[0], dict):
        return parsed[0]
    if received.strip():
        raise OrgbriefError("the hook's input is not a JSON object")
    return {}


def _parse(data: bytearray) -> list[object]:
    try:
        return [json.loads(data.decode("utf-8-sig", errors="replace"))]
    except (ValueError, RecursionError):
        return []
