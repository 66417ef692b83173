"""`.orgbriefignore`, in the syntax of `.gitignore`."""

from __future__ import annotations

import os

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.files import read_optional_text
from orgbrief.runtime.memo import keep, recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

IGNORE_FILE = ".orgbriefignore"


class Ignored:
    """Says whether a path (a folder's ends in "/") is ignored. Verdicts are kept: pathspec loads slowly."""

    def __init__(self, root: str) -> None:
        self._path = os.path.join(root, IGNORE_FILE)
        self.rules = read_optional_text(self._path, limits.SETTINGS_BYTES)
        self._memo = f"ignored-{digest_of(root)}"
        self._known: dict[str, bool] = (self.rules and recall(self._memo, self.rules)) or {}
        self._asked: dict[str, bool] = {}
        self._matches: Callable[[str], bool] | None = None

    def __call__(self, path: str) -> bool:
        verdict = self._known.get(path)
        if verdict is None:
            self._matches = self._matches or self._compiled()
            verdict = self._matches(_folded(path))
        self._asked[path] = verdict
        return verdict

    def save(self) -> None:
        if self._asked != self._known:
            keep(self._memo, self.rules, self._asked)

    def _compiled(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec

        lines = [line.strip().removeprefix("./") for line in _folded(self.rules).split("\n")]
        try:
            return GitIgnoreSpec.from_lines(lines).match_file
        except ValueError as error:
            raise OrgbriefError(f"{self._path}: {error}") from None


def _folded(text: str) -> str:
    """Rules hold in any letter case, and however the system composes accents."""
    import unicodedata

    return unicodedata.normalize("NFC", text).lower()
