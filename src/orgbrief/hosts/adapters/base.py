"""The contract that most hosts follow. An adapter overrides what its host does otherwise."""

from __future__ import annotations

from orgbrief.hosts.events import PROMPT, START, SUBAGENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar


class Host:
    """One call from a host: reads its payload, and shapes the answer."""

    name: ClassVar[str]
    event_names: ClassVar = {START: "SessionStart", SUBAGENT: "SubagentStart", PROMPT: "UserPromptSubmit"}
    """The events that it has, and what it calls them."""
    keeps_context_on_resume = True
    """Whether what hooks gave before is still sent to the model."""

    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload = payload

    @property
    def session(self) -> str:
        return self.text("session_id")

    @property
    def agent(self) -> str:
        """The id of the subagent that the call is about; empty for the main agent."""
        return self.text("agent_id")

    @property
    def folder(self) -> str:
        """Where the assistant works."""
        return self.text("cwd")

    @property
    def prompt(self) -> str:
        return self.text("prompt")

    @property
    def is_resume(self) -> bool:
        return self.text("source") == "resume"

    @property
    def shows_messages(self) -> bool:
        """Whether the user sees a hook's message."""
        return True

    def would_repeat(self, brief: str) -> bool:
        """On resuming a session that we have no record of: whether `brief` would be a second copy."""
        return False

    def output(self, event: str, context: str = "", message: str = "") -> dict[str, Any]:
        """What the hook prints. `context` is for the model and `message` for the user."""
        output = self.context_output(event, context) if context else {}
        if message and self.shows_messages:
            output["systemMessage"] = message
        return output

    def notice(self, message: str) -> dict[str, Any]:
        """For a start that cannot run at all. Where the user would not see it, the model passes it on."""
        if self.shows_messages:
            return self.output(START, message=message)
        return self.output(START, context=f"Tell the user: {message}")

    def context_output(self, event: str, context: str) -> dict[str, Any]:
        return {
            "hookSpecificOutput": {"hookEventName": self.event_names[event], "additionalContext": context}
        }

    def text(self, key: str) -> str:
        return text_in(self.payload, key)


def text_in(table: object, *keys: str) -> str:
    """The string that `keys` lead to in nested JSON objects, or "" where the shape is another."""
    value = value_in(table, *keys)
    return value if isinstance(value, str) else ""


def value_in(table: object, *keys: str) -> object:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table
