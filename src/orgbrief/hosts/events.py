"""The events that `orgbrief hook` answers. Each host's adapter says which of them it has."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

START, SUBAGENT, PROMPT, TOOL = "session-start", "subagent-start", "prompt", "tool"


class Event:
    def __init__(self, module: str, seconds: int, *, gives_brief: bool) -> None:
        self._module = module
        self.seconds = seconds
        """Inside the manifests' timeouts, past which a host would drop the answer without a word."""
        self.gives_brief = gives_brief

    @property
    def handler(self) -> ModuleType:
        """The module whose `handle(hook)` answers it. No other event's module is loaded."""
        return __import__(self._module, fromlist=["handle"])


EVENTS = {
    START: Event("orgbrief.hosts.session_start", 50, gives_brief=True),
    SUBAGENT: Event("orgbrief.hosts.subagent_start", 50, gives_brief=True),
    PROMPT: Event("orgbrief.hosts.prompt", 4, gives_brief=False),
    TOOL: Event("orgbrief.hosts.tool", 4, gives_brief=False),
}
