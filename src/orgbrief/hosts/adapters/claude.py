"""Claude Code."""

from __future__ import annotations

import os

from orgbrief.hosts.adapters.base import Host
from orgbrief.hosts.fields import message_text, value_in
from orgbrief.hosts.tool_calls import reads, runs, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar


class Claude(Host):
    name = "claude"
    tools: ClassVar = {
        "Read": reads("file_path"),
        "Write": writes("file_path", "content"),
        "Edit": writes("file_path", "new_string"),
        "MultiEdit": writes("file_path", "new_string", each_of="edits"),
        "NotebookEdit": writes("notebook_path", "new_source"),
        "Bash": runs(),
        "PowerShell": runs(),
    }

    @property
    def transcript(self) -> str:
        """A subagent's own, which starts with its task, lies beside the session's."""
        session = super().transcript
        subagent = os.path.join(session.removesuffix(".jsonl"), "subagents", f"agent-{self.agent}.jsonl")
        return subagent if session and self.agent and os.path.isfile(subagent) else session

    def prompt_in(self, entry: dict[str, Any]) -> str:
        is_made_by_host = entry.get("isMeta") or entry.get("isCompactSummary")
        if entry.get("type") != "user" or is_made_by_host or (entry.get("isSidechain") and not self.agent):
            return ""
        text = message_text(value_in(entry, "message", "content"))
        return "" if text.startswith("[Request interrupted") else text
