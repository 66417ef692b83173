"""One use of a tool by an assistant, whatever its host calls it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

READ, WRITE, SHELL = "read", "write", "shell"

# The opening of a text says what it is about, and a step must stay small enough to send.
_TEXT_CHARACTERS = 4_000
_COMMAND_CHARACTERS = 50_000
_FILES = 200


class Step:
    """A plain class: `typing` and `dataclasses` take longer to load than a silent step may."""

    def __init__(
        self,
        kind: str,
        *,
        files: dict[str, str] | None = None,
        command: str = "",
        folder: str = "",
        request: str = "",
    ) -> None:
        self.kind = kind
        """WRITE stands for edits and patches too."""
        self.files = {path: opening_of(text) for path, text in list((files or {}).items())[:_FILES]}
        """By path, as the host gave it, the text that is being put there. It is empty for a read."""
        self.command = command[:_COMMAND_CHARACTERS]
        self.folder = folder
        """Where the assistant works, which relative paths start from."""
        self.request = request
        """What the user last asked for, if it is known."""

    def as_dict(self) -> dict[str, Any]:
        """Plain JSON values, from which `Step(**values)` makes the step again."""
        return dict(vars(self))


def opening_of(text: str) -> str:
    """Nothing of binary content."""
    opening = text[:_TEXT_CHARACTERS]
    return "" if "\0" in opening else opening
