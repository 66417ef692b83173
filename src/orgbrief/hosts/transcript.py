"""Finds the user's last requests in a host's transcript, which is JSON lines and can be very long."""

from __future__ import annotations

import os

from orgbrief.context.requests import asks_for_nothing
from orgbrief.runtime.quick_json import object_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from orgbrief.hosts.adapters import Host

_BLOCK_BYTES = 1 << 18
_MOST_BYTES = 1 << 24
_LONGEST_PROMPT_BYTES = 1 << 21
# Every host's entry for a prompt has this, so other lines need not be parsed.
_MARK = b'"user'


def last_requests(host: Host, count: int) -> list[str]:
    """Oldest first. A transcript that is missing or of an unknown form gives none."""
    path = host.transcript
    requests: list[str] = []
    try:
        for line in _lines_backwards(path) if os.path.isfile(path) else ():
            if _MARK in line and len(line) < _LONGEST_PROMPT_BYTES:
                prompt = host.prompt_in(object_in(line.decode("utf-8-sig", errors="replace")) or {})
                if not (_is_hosts_own(prompt) or asks_for_nothing(prompt) or prompt in requests):
                    requests.insert(0, prompt)
            if len(requests) == count:
                break
    except OSError:
        pass  # what was read so far still helps
    return requests


def _is_hosts_own(message: str) -> bool:
    """Hosts record what they tell the model about the machine as the user's words, in a tag."""
    return message.startswith("<") and message.rstrip().endswith(">")


def _lines_backwards(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        earliest, unfinished = max(0, end - _MOST_BYTES), b""
        while end > earliest:
            start = max(earliest, end - max(_BLOCK_BYTES, len(unfinished)))
            file.seek(start)
            unfinished, *lines = (file.read(end - start) + unfinished).split(b"\n")
            yield from reversed(lines)
            end = start
        yield unfinished
