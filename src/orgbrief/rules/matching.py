"""Which declarations a step matches."""

from collections.abc import Iterable

from orgbrief.library.declarations import Declaration
from orgbrief.library.globs import literal_part, matches
from orgbrief.pages.spelling import folded
from orgbrief.rules.command import Command
from orgbrief.rules.effects import Effects


def is_read(declaration: Declaration, effects: Effects) -> bool:
    return any(governs_path(declaration, path, effects) for path in effects.read)


def is_acted_on(declaration: Declaration, effects: Effects) -> bool:
    """Whether the step writes one of its files or runs one of its commands."""
    is_written = any(governs_path(declaration, path, effects) for path in effects.written)
    return is_written or governs_commands(declaration, effects.commands)


def governs_commands(declaration: Declaration, commands: Iterable[Command]) -> bool:
    return any(command.is_one_of(declaration.commands) for command in commands)


def governs_file(declaration: Declaration, path: str) -> bool:
    # Compiling a glob costs far more than looking for its plain text.
    if not any(part in folded(path) for part in literal_parts(declaration)):
        return False
    return matches(declaration.patterns, path)


def literal_parts(declaration: Declaration) -> list[str]:
    """A path that the declaration governs holds at least one of these."""
    return [literal_part(pattern) for pattern in declaration.patterns if not pattern.startswith("!")]


def names_some_files(pattern: str) -> bool:
    return len(literal_part(pattern)) > 1


def governs_path(declaration: Declaration, path: str, effects: Effects) -> bool:
    if path in effects.pages:
        # `*.md` is not meant for the handbook's own pages, but `docs/adr/**` is.
        named = (pattern for pattern in declaration.patterns if "/" in pattern and pattern[0] != "*")
        declaration = declaration._replace(patterns=tuple(named))
    return governs_file(declaration, path)
