"""Matches paths against ignore files, in the syntax of `.gitignore`."""

import sys
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec

from orgbrief.errors import OrgbriefError
from orgbrief.pages.order import folders_above
from orgbrief.sources.source import BY_GIT, BY_OWN_FILE, IGNORE_FILE, IgnoreFile

_Specs = list[tuple[str, GitIgnoreSpec]]


class Patterns:
    """All paths are from the source's top."""

    def __init__(self, own: Sequence[IgnoreFile], gits: Sequence[IgnoreFile], root: str) -> None:
        own_lines = [(folded(folder), own_patterns(text)) for folder, text in own]
        self._own = [(folder, _own_spec(folder, lines)) for folder, lines in own_lines]
        self._brought_back = [
            folder + line[1:].lstrip("/") for folder, lines in own_lines for line in lines if line[:1] == "!"
        ]
        git_lines = [(_as_git_compares(folder), _git_patterns(text)) for folder, text in gits]
        self._gits = [(folder, spec_of(lines)) for folder, lines in git_lines]
        root = _as_git_compares(root)
        if root and self._outermost_ignored(root):  # a source that git ignores is served all the same
            self._gits = [(folder, spec_of(_sparing(root, folder, lines))) for folder, lines in git_lines]

    def why_ignored(self, path: str) -> str:
        verdict = _verdict(self._own, folded(path))
        if verdict:
            return BY_OWN_FILE
        ignored = self._outermost_ignored(_as_git_compares(path))
        if not ignored:
            return ""
        # `!notes/` brings that folder back, but not what git ignores inside it for another reason.
        if verdict is False and self._is_negated_itself(folded(path), folded(ignored)):
            return ""
        has_one_to_bring_back = path[-1] == "/" and any(
            line.startswith(folded(path)) for line in self._brought_back
        )
        return "" if has_one_to_bring_back else BY_GIT

    def _outermost_ignored(self, path: str) -> str:
        lineage = [*folders_above(path[:-1]), path]
        return next((above for above in lineage if _verdict(self._gits, above)), "")

    def _is_negated_itself(self, path: str, ignored: str) -> bool:
        parent = ignored[: ignored.rstrip("/").rfind("/") + 1]
        return _deciding_line(self._own, path) != _deciding_line(self._own, parent)


def own_patterns(text: str) -> list[str]:
    """A pattern for each line. They hold in any letter case, and with the slips that people make."""
    lines = (line.strip() for line in folded(text).split("\n"))
    return [f"!{line[3:]}" if line.startswith("!./") else line.removeprefix("./") for line in lines]


def folded(text: str) -> str:
    """The same in any letter case, and however the system composes accents."""
    return unicodedata.normalize("NFC", text).lower()


@lru_cache(200)
def _compiled(lines: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(lines)


def spec_of(lines: Sequence[str]) -> GitIgnoreSpec:
    return _compiled(tuple(lines))


def _own_spec(folder: str, lines: list[str]) -> GitIgnoreSpec:
    try:
        return spec_of(lines)
    except ValueError as error:
        raise OrgbriefError(f"{folder}{IGNORE_FILE}: {error}") from None


def _git_patterns(text: str) -> list[str]:
    """Git passes over a line that is no pattern."""
    lines = _as_git_compares(text).splitlines()
    return lines if _is_valid(lines) else [line for line in lines if _is_valid([line])]


def _is_valid(lines: list[str]) -> bool:
    try:
        spec_of(lines)
    except ValueError:
        return False
    return True


def _as_git_compares(text: str) -> str:
    return folded(text) if sys.platform in ("darwin", "win32") else text


def _sparing(root: str, folder: str, lines: list[str]) -> list[str]:
    """The lines of `folder`'s file that do not match the source's root itself."""
    if len(folder) >= len(root):
        return lines
    return [line for line in lines if not spec_of([line]).match_file(root[len(folder) :])]


def _verdict(specs: _Specs, path: str) -> bool | None:
    """True if it is ignored, False if a `!` line says otherwise, and None if no line matches."""
    return _deciding_line(specs, path)[0]


def _deciding_line(specs: _Specs, path: str) -> tuple[bool | None, str, int | None]:
    for folder, spec in reversed(specs):
        if len(path) > len(folder) and (found := spec.check_file(path[len(folder) :])).include is not None:
            return found.include, folder, found.index
    return None, "", None
