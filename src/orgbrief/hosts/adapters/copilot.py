"""GitHub Copilot CLI, and VS Code, which reads the same manifest."""

from __future__ import annotations

from orgbrief.hosts.adapters.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Copilot(Host):
    name = "copilot"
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
    def shows_messages(self) -> bool:
        return self.is_vs_code

    def context_output(self, event: str, context: str) -> dict[str, Any]:
        nested = super().context_output(event, context) if self.is_vs_code else {}
        return {"additionalContext": context} | nested
