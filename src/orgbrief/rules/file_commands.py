"""Which files the common shell commands change, and to what."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from orgbrief.rules.command import Command


def edits_in_place(command: Command) -> bool:
    if command.program not in ("sed", "perl"):
        return False
    # As in `sed -i.bak`, `sed -Ei` and `perl -0pi`.
    switches = (word[1:].lstrip("0Enprsz") for word in command.words if word.startswith("-"))
    return any(switch.startswith(("i", "-in-place")) for switch in switches)


def script_and_files(command: Command) -> tuple[str, list[str]]:
    """Of sed or perl. The script is what follows each `-e`, or else the first operand."""
    pairs = zip(command.words, command.words[1:], strict=False)
    operands = [operand for operand in command.operands if operand]
    scripts = [word for before, word in pairs if before in ("-e", "--expression")] or operands[:1]
    return " ".join(scripts), [operand for operand in operands if operand not in scripts]


def text_spelled_out(command: Command) -> str | None:
    """What the command writes, where the line itself holds it."""
    if command.program in ("echo", "printf"):
        return " ".join(command.operands)
    return command.input if command.input and command.program in ("cat", "tee") else None


def files_changed(command: Command, is_folder: Callable[[str], bool]) -> list[str]:
    program, operands = command.program, command.operands
    if program == "git" and operands[:1] in (["mv"], ["rm"]):
        program, *operands = operands
    if program not in ("cp", "mv") or len(operands) < 2:
        return operands if program in ("tee", "touch", "rm") else []
    names_folder_first = command.words[1] == "-t"
    target, sources = (operands[0], operands[1:]) if names_folder_first else (operands[-1], operands[:-1])
    made = [target]
    if names_folder_first or target.endswith("/") or is_folder(target):
        made = [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
    return made if program == "cp" else [*sources, *made]
