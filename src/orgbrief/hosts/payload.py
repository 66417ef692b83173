"""Reads the host's JSON from stdin, without waiting for a host that leaves it open."""

from __future__ import annotations

import _thread
import os

from orgbrief.errors import OrgbriefError
from orgbrief.runtime.quick_json import object_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS = 1.0


def read_payload() -> dict[str, Any]:
    """No input at all is an empty payload, so that a hook can be tried by hand."""
    received = bytearray()
    parsed: list[dict[str, Any]] = []
    done = _thread.allocate_lock()

    def read() -> None:
        try:
            while not parsed and (chunk := os.read(0, 1 << 20)):
                received.extend(chunk)
                if chunk.rstrip().endswith(b"}"):
                    payload = object_in(received.decode("utf-8-sig", errors="replace"))
                    if payload is not None:
                        parsed.append(payload)
        except OSError:
            pass  # stdin is closed
        finally:
            done.release()

    done.acquire()
    _thread.start_new_thread(read, ())  # `threading` takes a millisecond to import
    done.acquire(timeout=_SECONDS)
    if parsed:
        return parsed[0]
    if received.strip():
        raise OrgbriefError("the hook's input is not a JSON object")
    return {}
