"""Puts a written file or a command into words that can be searched for."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from orgbrief.rules.command import Command
from orgbrief.rules.languages import language_of_file

# Reading more of a file by meaning takes time and finds no more.
_CHARACTERS_EMBEDDED = 500
_CHARACTERS_MATCHED = 4_000
_REQUEST_CHARACTERS = 300


class Topic(NamedTuple):
    kind: str
    """A file's language, or the programs that a command runs."""
    name: str
    """A file's language and path, or such as "git commit" for a command."""
    text: str
    request: str
    path: str = ""
    commands: Sequence[Command] = ()

    @property
    def words(self) -> str:
        return f"{self.kind} {self.path} {self.content}"

    @property
    def content(self) -> str:
        return self.text[:_CHARACTERS_MATCHED] or self.name

    @property
    def texts_to_embed(self) -> tuple[str, str, str]:
        """Its name, its content and its request. Embedded as one, the longest would drown the others."""
        # This opening draws the model to pages that prescribe, and away from samples of code.
        name = f"Standards and rules for {self.name[:_CHARACTERS_EMBEDDED]}"
        return name, self.content[:_CHARACTERS_EMBEDDED], self.request or name


def topic_of_file(path: str, text: str, request: str = "") -> Topic:
    file, language = PurePosixPath(path), language_of_file(path, text)
    # Handbooks call a Dockerfile or a Makefile by its name, and a file of no known language by its ending.
    kind = f"{language} {file.name}" if language and not file.suffix else language or file.suffix[1:]
    name = _plain(f"{kind} {path}")
    return Topic(_plain(kind), name, _plain(text), _plain(request[:_REQUEST_CHARACTERS]), _plain(path))


def topic_of_commands(commands: Sequence[Command], request: str = "") -> Topic:
    programs = " ".join(dict.fromkeys(command.program for command in commands))
    text = " ".join(" ".join([*command.words, command.input]) for command in commands)
    name = " ".join(" ".join([command.program, *command.operands[:1]]) for command in commands)
    request = _plain(request[:_REQUEST_CHARACTERS])
    return Topic(_plain(programs), _plain(name), _plain(text), request, commands=commands)


def _plain(text: str) -> str:
    """On one line, and without the half characters that a host's JSON may hold."""
    return " ".join(text.encode(errors="replace").decode().split())
