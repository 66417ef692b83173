"""Gemini CLI."""

from __future__ import annotations

from orgbrief.hosts.adapters.base import Host
from orgbrief.hosts.events import PROMPT, START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar


class Gemini(Host):
    name = "gemini"
    event_names: ClassVar = {START: "SessionStart", PROMPT: "BeforeAgent"}
    keeps_context_on_resume = False

    @property
    def prompt(self) -> str:
        return _as_typed(super().prompt)


def _as_typed(prompt: str) -> str:
    """Without the start hook's text, which a headless run puts before the first prompt."""
    prompt = prompt.lstrip()
    while prompt.startswith("<hook_context>") and "</hook_context>" in prompt:
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return prompt
