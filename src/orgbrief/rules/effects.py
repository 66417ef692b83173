"""What a step does to the project: the files that it writes and reads, and the commands that it runs."""

from __future__ import annotations

import os

from orgbrief.pages.order import is_page_name
from orgbrief.rules.routine import SHOWING_FILES, is_routine
from orgbrief.rules.shell import Command, commands_in
from orgbrief.rules.step import READ, WRITE, Step, opening_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.library.library import Library

_MOST_COMMANDS = 200
_LONGEST_PATH = 4_096


class Effects:
    """Paths start from the project's root, with forward slashes. What lies outside it is left out."""

    def __init__(self, step: Step, library: Library) -> None:
        self._library = library
        self._folder = os.path.realpath(step.folder or library.project or os.getcwd())
        self.root = os.path.realpath(library.project or self._folder)
        self.request = step.request
        self.written: dict[str, str] = {}
        """By path, the new text as far as it is known."""
        self.read: list[str] = []
        self.pages: set[str] = set()
        """Those of the paths that are the handbook's own."""
        self.commands = commands_in(step.command)[:_MOST_COMMANDS]
        for path, text in step.files.items():
            self.add(READ if step.kind == READ else WRITE, path, text)
        for command in self.commands:
            self._follow(command.unwrapped())

    def files_to_judge(self) -> dict[str, str]:
        """The written files that rules are inferred for."""
        return {path: text for path, text in self.written.items() if path not in self.pages}

    def commands_to_judge(self) -> list[Command]:
        """The commands that rules are inferred for."""
        unwrapped = (command.unwrapped() for command in self.commands)
        return [command for command in unwrapped if not is_routine(command)]

    def add(self, kind: str, named: str, text: str = "") -> None:
        file = self.file_named(named)
        if not (path := self.path_of(file)):
            return
        if kind == READ:
            self.read.append(path)
        else:
            self.written[path] = opening_of(text)
        if self._is_handbooks_own(file):
            self.pages.add(path)

    def file_named(self, named: str) -> str:
        """Empty where the name is no file's, or only the shell knows whose."""
        if not named or "\0" in named or named.startswith("$") or len(named) > _LONGEST_PATH:
            return ""
        return os.path.normpath(os.path.join(self._folder, os.path.expanduser(named.replace("\\", "/"))))

    def path_of(self, file: str) -> str:
        """Empty for a file outside the project."""
        return file and (_within(self.root, file) or _within(self.root, os.path.realpath(file)))

    def _follow(self, command: Command) -> None:
        program, operands = command.program, command.operands
        if program in ("cd", "pushd") and operands:
            self._folder = self.file_named(operands[0]) or self._folder
        elif program == "sed" and any(word.startswith(("-i", "--in-place")) for word in command.words):
            script, *paths = [operand for operand in operands if operand] or [""]
            for path in paths:
                self.add(WRITE, path, script)
        elif program in SHOWING_FILES:
            for path in operands[1:] if program == "sed" else operands:
                self.add(READ, path)
        # What a program prints into a file is no work of the assistant's, but what it spells out is.
        spelled_out = command.input or (" ".join(operands) if program in ("echo", "printf") else "")
        if spelled_out or program == "tee":
            for path in [*command.outputs, *(operands if program == "tee" else ())]:
                self.add(WRITE, path, spelled_out)

    def _is_handbooks_own(self, file: str) -> bool:
        """A source can hold code too, as where the whole repository is one."""
        served = self._library.path_of(file)
        if served is None:
            return False
        return is_page_name(served) or "orgbrief" in served.casefold()


def _within(root: str, file: str) -> str:
    prefix = os.path.join(root, "")
    is_inside = os.path.normcase(file).startswith(os.path.normcase(prefix))
    return file[len(prefix) :].replace(os.sep, "/") if is_inside else ""
