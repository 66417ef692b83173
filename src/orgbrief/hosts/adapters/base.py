"""The contract that most hosts follow. An adapter overrides what its host does otherwise."""

from __future__ import annotations

from orgbrief.hosts.events import PROMPT, START, SUBAGENT, TOOL
from orgbrief.hosts.fields import text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

    from orgbrief.hosts.tool_calls import Reader
    from orgbrief.rules.step import Step


class Host:
    """One call from a host: reads its payload, and shapes the answer."""

    name: ClassVar[str]
    event_names: ClassVar = {
        START: "SessionStart",
        SUBAGENT: "SubagentStart",
        PROMPT: "UserPromptSubmit",
        TOOL: "PreToolUse",
    }
    """The events that it has, and what it calls them."""
    after_tool_names: ClassVar[tuple[str, ...]] = ("PostToolUse", "PostToolUseFailure")
    tools: ClassVar[dict[str, Reader]] = {}
    """Its tools that read, write or run something. Any other tool gets no rules."""
    delegating_tools: ClassVar[tuple[str, ...]] = ()
    """Its tools that run a subagent whose calls carry no id of their own."""
    keeps_context_on_resume = True
    """Whether what hooks gave before is still sent to the model."""
    takes_context_after_clear = True
    takes_context_before_tool = True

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
    def drops_start_context(self) -> bool:
        return self.text("source") == "clear" and not self.takes_context_after_clear

    @property
    def tool_name(self) -> str:
        return self.text("tool_name")

    @property
    def tool_arguments(self) -> object:
        return self.payload.get("tool_input")

    @property
    def is_after_tool(self) -> bool:
        return self.text("hook_event_name") in self.after_tool_names or "tool_response" in self.payload

    @property
    def transcript(self) -> str:
        """The file in which the host records this agent's conversation."""
        return self.text("transcript_path")

    @property
    def shows_messages(self) -> bool:
        """Whether the user sees a hook's message."""
        return True

    def step(self, folder: str) -> Step | None:
        """The tool call, whatever this host calls it."""
        read = self.tools.get(self.tool_name)
        return read(self.tool_arguments, folder) if read else None

    def prompt_in(self, entry: dict[str, Any]) -> str:
        """What the user typed, if this entry of the transcript is a prompt; else nothing."""
        return ""

    def would_repeat(self, brief: str) -> bool:
        """Whether `brief` would be a second copy: for a resumed session that is new to us, or a subagent."""
        return False

    def output(self, event: str, context: str = "", message: str = "", hold: str = "") -> dict[str, Any]:
        """What the hook prints: `context` for the model, `message` for the user, `hold` to deny a tool.

        It never approves a tool, so the user is asked whatever they would have been asked.
        """
        output = {}
        if hold:
            output = self.denial_output(hold)
        elif context:
            output = self.context_output(event, context)
        if message and self.shows_messages:
            output["systemMessage"] = message
        return output

    def notice(self, message: str) -> dict[str, Any]:
        """For a start that cannot run at all. Where the user would not see it, the model passes it on."""
        if self.shows_messages:
            return self.output(START, message=message)
        return self.output(START, context=f"Tell the user: {message}")

    def context_output(self, event: str, context: str) -> dict[str, Any]:
        return self.shaped(event, {"additionalContext": context})

    def denial_output(self, reason: str) -> dict[str, Any]:
        return self.shaped(TOOL, {"permissionDecision": "deny", "permissionDecisionReason": reason})

    def shaped(self, event: str, fields: dict[str, str]) -> dict[str, Any]:
        name = self.event_names[event]
        if event == TOOL and self.is_after_tool:
            name = self.text("hook_event_name") or self.after_tool_names[0]
        return {"hookSpecificOutput": {"hookEventName": name, **fields}}

    def text(self, key: str) -> str:
        return text_in(self.payload, key)
