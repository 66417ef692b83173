"""What a session has been given, so that nothing comes twice while it is in context."""

from __future__ import annotations

import os

from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.log import Log


class Session:
    """A log that is only appended to, so two hooks that run at once need no lock."""

    def __init__(self, identity: str) -> None:
        self._log = Log("sessions", digest_of(identity))

    def begin(self, project: str | None, brief: str, *, afresh: bool) -> bool:
        """`afresh` is for a context that holds nothing that was given before. False if it cannot be kept."""
        return self._log.append({"project": project, "brief": brief}, afresh=afresh)

    def briefs(self) -> list[str]:
        return [entry["brief"] for entry in self._log.entries() if entry.get("brief")]

    def project(self) -> str | None:
        """For a server that its host starts in the plugin's folder."""
        starts = [entry["project"] for entry in self._log.entries() if "project" in entry]
        return starts[-1] if starts else None

    def claimed(self) -> set[str]:
        return {key for entry in self._log.entries() for key in entry.get("keys", ())}

    def claim(self, keys: list[str]) -> set[str] | None:
        """The keys that nobody has claimed before. None if the cache cannot remember."""
        mine = {"by": os.urandom(6).hex(), "keys": keys}
        if not self._log.append(mine):
            return None
        fresh = set(keys)
        for entry in self._log.entries():
            if entry == mine:
                break
            fresh.difference_update(entry.get("keys", ()))
        return fresh
