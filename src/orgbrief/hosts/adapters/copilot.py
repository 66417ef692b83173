"""GitHub Copilot CLI, and VS Code, which reads the same manifest."""

from __future__ import annotations

import os

from orgbrief.hosts.adapters.base import Host
from orgbrief.hosts.fields import text_in
from orgbrief.hosts.tool_calls import patches, reads, runs, writes
from orgbrief.runtime.quick_json import object_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar


class Copilot(Host):
    name = "copilot"
    tools: ClassVar = {
        "view": reads("path"),
        "create": writes("path", "file_text"),
        "edit": writes("path", "new_str"),
        "apply_patch": patches("input"),
        "bash": runs(),
        "powershell": runs(),
    }
    keeps_context_on_resume = False

    @property
    def is_vs_code(self) -> bool:
        """VS Code names the event, and takes the nested shape."""
        return "hook_event_name" in self.payload or "hookEventName" in self.payload

    @property
    def session(self) -> str:
        # Inside a subagent, `sessionId` is the subagent's own.
        return self.text("parentAgentId") or self.text("sessionId") or super().session

    @property
    def agent(self) -> str:
        return self.text("agentId") or super().agent

    @property
    def tool_name(self) -> str:
        return self.text("toolName") or super().tool_name

    @property
    def tool_arguments(self) -> object:
        arguments = self.payload.get("toolArgs", super().tool_arguments)
        # Some versions send the object as JSON text.
        return (object_in(arguments) or arguments) if isinstance(arguments, str) else arguments

    @property
    def is_after_tool(self) -> bool:
        return "toolResult" in self.payload or super().is_after_tool

    @property
    def transcript(self) -> str:
        """Few of its events name the file."""
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        usual = os.path.join(home, "session-state", os.path.basename(self.session), "events.jsonl")
        return self.text("transcriptPath") or super().transcript or usual

    @property
    def shows_messages(self) -> bool:
        return self.is_vs_code

    def prompt_in(self, entry: dict[str, Any]) -> str:
        is_prompt = entry.get("type") == "user.message" and text_in(entry, "agentId") == self.agent
        return text_in(entry, "data", "content") if is_prompt else ""

    def shaped(self, event: str, fields: dict[str, str]) -> dict[str, Any]:
        """Copilot CLI reads the same fields at the top."""
        return fields | super().shaped(event, fields) if self.is_vs_code else fields
