"""Cursor, whose prompt hook takes no context."""

from __future__ import annotations

import os

from orgbrief.hosts.adapters.base import Host
from orgbrief.hosts.events import START

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar


class Cursor(Host):
    name = "cursor"
    event_names: ClassVar = {START: "sessionStart"}

    @property
    def session(self) -> str:
        return super().session or self.text("conversation_id")

    @property
    def folder(self) -> str:
        roots = self.payload.get("workspace_roots")
        if isinstance(roots, list) and roots and isinstance(roots[0], str):
            return roots[0]
        return os.environ.get("CURSOR_PROJECT_DIR", "")

    @property
    def shows_messages(self) -> bool:
        return False

    def context_output(self, event: str, context: str) -> dict[str, Any]:
        return {"additional_context": context}
