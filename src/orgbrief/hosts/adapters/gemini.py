"""Gemini CLI."""

from __future__ import annotations

from orgbrief.hosts.adapters.base import Host
from orgbrief.hosts.events import PROMPT, START, TOOL
from orgbrief.hosts.fields import message_text
from orgbrief.hosts.tool_calls import reads, runs, writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar


class Gemini(Host):
    name = "gemini"
    event_names: ClassVar = {START: "SessionStart", PROMPT: "BeforeAgent", TOOL: "BeforeTool"}
    after_tool_names = ("AfterTool",)
    tools: ClassVar = {
        "read_file": reads("file_path"),
        "write_file": writes("file_path", "content"),
        "replace": writes("file_path", "new_string"),
        "run_shell_command": runs(folder_key="dir_path"),
    }
    delegating_tools = ("invoke_agent",)
    takes_context_after_clear = False
    takes_context_before_tool = False
    keeps_context_on_resume = False

    @property
    def prompt(self) -> str:
        return _as_typed(super().prompt)

    def prompt_in(self, entry: dict[str, Any]) -> str:
        return _as_typed(message_text(entry.get("content"))) if entry.get("type") == "user" else ""

    def denial_output(self, reason: str) -> dict[str, Any]:
        return {"decision": "deny", "reason": reason}


def _as_typed(prompt: str) -> str:
    """Without the start hook's text, which a headless run puts before the first prompt."""
    prompt = prompt.lstrip()
    while prompt.startswith("<hook_context>") and "</hook_context>" in prompt:
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return prompt
