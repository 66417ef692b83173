"""Names the language of a file, from Pygments' table. No lexer is loaded."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from typing import NamedTuple

from pygments.lexers import get_all_lexers

# Handbooks file these under the language and the framework that they are made of.
_KNOWN_AS = {"JSX": "JavaScript React", "TSX": "TypeScript React", "Bash": "Bash shell", "Text only": ""}
_INTERPRETER = re.compile(r"#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)")


class _Language(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    file_names: tuple[str, ...]


def language_of_file(path: str, text: str) -> str:
    """Such as "C#" or "Docker". Empty if neither its name nor its first line says."""
    interpreter = _INTERPRETER.match(text)
    name = _by_name(path.rpartition("/")[2]) or (_by_alias(interpreter[1]) if interpreter else "")
    return _KNOWN_AS.get(name, name)


@lru_cache(maxsize=500)
def _by_name(file_name: str) -> str:
    stem, _, ending = file_name.rpartition(".")
    claiming = [language for language in _languages() if _is_claimed(file_name, language)]
    # Several claim *.sql, and the one that is called so is the safest.
    claiming.sort(key=lambda language: ending.lower() not in language.aliases)
    if claiming:
        return claiming[0].name
    if not stem:
        return ""
    return _by_alias(ending.lower()) or _by_name(stem)  # as for show.html.erb, or Dockerfile.dev


def _is_claimed(file_name: str, language: _Language) -> bool:
    # Compiling all the globs would take longer than the rest of a step, so most are ruled out first.
    possible = (glob for glob in language.file_names if glob[-1] in "]*" or glob[-2:] == file_name[-2:])
    return any(fnmatchcase(file_name, glob) for glob in possible)


def _by_alias(alias: str) -> str:
    return next((language.name for language in _languages() if alias in language.aliases), "")


@cache
def _languages() -> list[_Language]:
    """Without the templates, such as HTML+Django, which claim their host language's files."""
    return [
        _Language(name, tuple(aliases), tuple(file_names))
        for name, aliases, file_names, _ in get_all_lexers(plugins=False)
        if "+" not in name.rstrip("+")
    ]
