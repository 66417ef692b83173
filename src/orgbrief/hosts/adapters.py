"""What differs between hosts. Adding a host is one class here, and its manifest."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

START, SUBAGENT, PROMPT = "session-start", "subagent-start", "prompt"


class Host:
    """One call from a host: reads its payload, and shapes the answer. The defaults are Claude Code's."""

    name: ClassVar[str]
    event_names: ClassVar = {START: "SessionStart", SUBAGENT: "SubagentStart", PROMPT: "UserPromptSubmit"}
    takes_passages = True
    keeps_context_on_resume = True
    """Whether what hooks gave before is still sent to the model."""

    def __init__(self, payload: dict[str, Any]) -> None:
        self.payload = payload

    @property
    def session(self) -> str:
        return self._text("session_id")

    @property
    def project(self) -> str:
        return self._text("cwd")

    @property
    def prompt(self) -> str:
        return self._text("prompt")

    @property
    def is_resume(self) -> bool:
        return self._text("source") == "resume"

    def would_repeat_brief(self) -> bool:
        """On resuming a session that we have no record of: whether a brief would be a second copy."""
        return False

    def answer(self, event: str, context: str, message: str) -> dict[str, Any]:
        """`context` is for the model and `message` for the user. Either may be empty."""
        return self._nested(event, context) | ({"systemMessage": message} if message else {})

    def _nested(self, event: str, context: str) -> dict[str, Any]:
        if not context:
            return {}
        return {
            "hookSpecificOutput": {"hookEventName": self.event_names[event], "additionalContext": context}
        }

    def _text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""


class Claude(Host):
    name = "claude"


class Codex(Host):
    name = "codex"

    def would_repeat_brief(self) -> bool:
        # Codex drops no duplicate, so only a transcript from before orgbrief was installed gets a brief.
        from orgbrief.brief.compose import HEADING

        if not os.path.isfile(transcript := self._text("transcript_path")):
            return True
        with open(transcript, "rb") as lines:
            return any(HEADING.encode() in line for line in lines)


class Copilot(Host):
    name = "copilot"
    keeps_context_on_resume = False

    @property
    def session(self) -> str:
        return self._text("sessionId") or super().session

    def answer(self, event: str, context: str, message: str) -> dict[str, Any]:
        flat = {"additionalContext": context} if context else {}
        # VS Code reads the same manifest, but names the event and takes the nested shape.
        is_vs_code = "hook_event_name" in self.payload or "hookEventName" in self.payload
        return flat | super().answer(event, context, message) if is_vs_code else flat


class Gemini(Host):
    name = "gemini"
    event_names: ClassVar = Host.event_names | {PROMPT: "BeforeAgent"}
    keeps_context_on_resume = False

    @property
    def prompt(self) -> str:
        prompt = super().prompt.lstrip()
        while prompt.startswith("<hook_context>") and "</hook_context>" in prompt:
            prompt = prompt.partition("</hook_context>")[2].lstrip()
        return prompt


class Cursor(Host):
    name = "cursor"
    takes_passages = False

    @property
    def session(self) -> str:
        return super().session or self._text("conversation_id")

    @property
    def project(self) -> str:
        roots = self.payload.get("workspace_roots")
        if isinstance(roots, list) and roots and isinstance(roots[0], str):
            return roots[0]
        return os.environ.get("CURSOR_PROJECT_DIR", "")

    def answer(self, event: str, context: str, message: str) -> dict[str, Any]:
        return {"additional_context": context} if context else {}


HOSTS = {host.name: host for host in (Claude, Codex, Copilot, Gemini, Cursor)}
