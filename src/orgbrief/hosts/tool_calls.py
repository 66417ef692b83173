"""Turns a tool's arguments into a step. Each adapter has a table of its tools, made of these readers."""

from __future__ import annotations

import os

from orgbrief.hosts.fields import text_in, value_in
from orgbrief.rules.step import READ, SHELL, WRITE, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Reader = Callable[[object, str], Step | None]
    """From a call's arguments and the assistant's folder; None where the arguments name nothing."""

_PATCH_FILES = ("*** Add File: ", "*** Update File: ", "*** Move to: ", "*** Delete File: ")


def reads(path_key: str) -> Reader:
    def read(arguments: object, folder: str) -> Step | None:
        path = text_in(arguments, path_key)
        return Step(READ, files={path: ""}, folder=folder) if path else None

    return read


def writes(path_key: str, text_key: str, *, each_of: str = "") -> Reader:
    """`each_of` is the key of a list of edits, where a tool makes several at once."""

    def read(arguments: object, folder: str) -> Step | None:
        edits = value_in(arguments, each_of) if each_of else [arguments]
        text = "\n".join(text_in(edit, text_key) for edit in edits) if isinstance(edits, list) else ""
        path = text_in(arguments, path_key)
        return Step(WRITE, files={path: text}, folder=folder) if path else None

    return read


def runs(*, folder_key: str = "") -> Reader:
    def read(arguments: object, folder: str) -> Step | None:
        command = text_in(arguments, "command")
        if inner := text_in(arguments, folder_key):
            folder = os.path.join(folder, inner)
        return Step(SHELL, command=command, folder=folder) if command else None

    return read


def patches(patch_key: str) -> Reader:
    """For the `apply_patch` tool of OpenAI's models, whose argument may also be the bare patch."""

    def read(arguments: object, folder: str) -> Step | None:
        files = _added_lines(arguments if isinstance(arguments, str) else text_in(arguments, patch_key))
        texts = {path: "\n".join(lines) for path, lines in files.items()}
        return Step(WRITE, files=texts, folder=folder) if texts else None

    return read


def _added_lines(patch: str) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    added: list[str] = []
    for line in patch.split("\n"):
        if line.startswith("+"):
            added.append(line[1:].removesuffix("\r"))
        elif line.startswith(_PATCH_FILES):
            added = files.setdefault(line.partition(": ")[2].strip(), [])
    return files
