"""Puts a written file or a command into words that can be searched for."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from orgbrief.rules.languages import language_of_file
from orgbrief.rules.shell import Command

# Reading more of a file by meaning takes time and finds no more.
_CHARACTERS_EMBEDDED = 500
_CHARACTERS_MATCHED = 4_000
_REQUEST_CHARACTERS = 300


class Topic(NamedTuple):
    kind: str
    """A file's language, or the programs that a command runs."""
    text: str
    request: str
    path: str = ""
    commands: Sequence[Command] = ()

    @property
    def name(self) -> str:
        return f"{self.kind} {self.path}"

    @property
    def words(self) -> str:
        return f"{self.name} {self.text[:_CHARACTERS_MATCHED]}"

    @property
    def question(self) -> str:
        """For the model. Its opening draws it to pages that prescribe, and away from samples of code."""
        return f"Standards and rules for {self.name} {self.text[:_CHARACTERS_EMBEDDED]}"


def topic_of_file(path: str, text: str, request: str = "") -> Topic:
    file, language = PurePosixPath(path), language_of_file(path, text)
    # Handbooks call a Dockerfile or a Makefile by its name, and a file of no known language by its ending.
    kind = f"{language} {file.name}" if language and not file.suffix else language or file.suffix[1:]
    return Topic(_plain(kind), _plain(text), _plain(request[:_REQUEST_CHARACTERS]), _plain(path))


def topic_of_commands(commands: Sequence[Command], request: str = "") -> Topic:
    programs = " ".join(dict.fromkeys(command.program for command in commands))
    text = " ".join(" ".join([*command.words, command.input]) for command in commands)
    return Topic(_plain(programs), _plain(text), _plain(request[:_REQUEST_CHARACTERS]), commands=commands)


def _plain(text: str) -> str:
    """On one line, and without the half characters that a host's JSON may hold."""
    return " ".join(text.encode(errors="replace").decode().split())
