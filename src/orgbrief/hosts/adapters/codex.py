"""Codex CLI."""

import os

from orgbrief.hosts.adapters.base import Host


class Codex(Host):
    name = "codex"

    def would_repeat(self, brief: str) -> bool:
        # Codex drops no duplicate, so only a transcript from before orgbrief was installed gets a brief.
        if not os.path.isfile(transcript := self.text("transcript_path")):
            return True
        heading = brief.partition("\n")[0].encode()
        with open(transcript, "rb") as lines:
            return any(heading in line for line in lines)
