"""Which files are no pages, because `.orgbriefignore` or git ignores them."""

from __future__ import annotations

import os

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.files import is_inside, read_optional_text
from orgbrief.runtime.memo import keep, recall
from orgbrief.sources import repository
from orgbrief.sources.source import BY_GIT, IGNORE_FILE, IgnoreFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from orgbrief.sources.ignore_patterns import Patterns
    from orgbrief.sources.source import Source


class IgnoreFiles:
    """Those that hold in one folder, the outermost first."""

    def __init__(
        self, own: tuple[IgnoreFile, ...] = (), gits: tuple[IgnoreFile, ...] = (), checkout: str = ""
    ) -> None:
        self.own = own
        self.gits = gits
        self.checkout = checkout
        """The folder of the innermost repository, such as a submodule's."""
        self.stamp = digest_of(own, gits) if own or gits else ""

    def entering(self, top: str, folder: str, names: Container[str], *, with_gits: bool) -> IgnoreFiles:
        """With those of `folder`, which holds `names`."""
        own, gits, checkout, place = self.own, self.gits, self.checkout, os.path.join(top, folder)
        if IGNORE_FILE in names:
            path = os.path.join(place, IGNORE_FILE)
            if os.path.islink(path) and not is_inside(path, top):
                raise OrgbriefError(f"{path}: it links out of the folder; put the lines there themselves")
            own += ((folder, read_optional_text(path, limits.SETTINGS_BYTES)),)
        if with_gits and ".git" in names:
            texts = map(repository.git_text, repository.exclude_files(place))
            gits, checkout = tuple((folder, text) for text in texts if _has_a_pattern(text)), folder
        if with_gits and ".gitignore" in names:
            gits += ((folder, repository.git_text(os.path.join(place, ".gitignore"))),)
        is_unchanged = (own, gits, checkout) == (self.own, self.gits, self.checkout)
        return self if is_unchanged else IgnoreFiles(own, gits, checkout)


class Verdicts:
    """Says why a source's path is ignored. The answers are cached, since pathspec loads slowly."""

    def __init__(self, source: Source, root_from_top: str) -> None:
        self._top = source.top
        self._root = root_from_top
        self._memo = f"ignored-{digest_of(source.identity)}"
        self._known: dict[str, dict[str, str]] | None = None
        self._asked: dict[str, dict[str, str]] = {}
        self._patterns: dict[str, Patterns] = {}
        self._tracked: dict[str, set[str]] = {}

    def why_ignored(self, files: IgnoreFiles, path: str) -> str:
        """`path` is from the source's root, and a folder's ends in "/". Empty if it is not ignored."""
        if self._known is None:
            self._known = recall(self._memo, self._root) or {}
        if files.stamp not in self._asked:
            self._asked[files.stamp] = {}
            self._known.setdefault(files.stamp, {})
        reason = self._known[files.stamp].get(path)
        if reason is None:
            reason = self._patterns_of(files).why_ignored(self._root + path)
        self._asked[files.stamp][path] = reason
        return "" if reason == BY_GIT and self._is_tracked(files, path) else reason

    def save(self) -> None:
        if self._known is not None and self._asked != self._known:
            keep(self._memo, self._root, self._asked)

    def _patterns_of(self, files: IgnoreFiles) -> Patterns:
        if files.stamp not in self._patterns:
            from orgbrief.sources.ignore_patterns import Patterns

            self._patterns[files.stamp] = Patterns(files.own, files.gits, self._root)
        return self._patterns[files.stamp]

    def _is_tracked(self, files: IgnoreFiles, path: str) -> bool:
        if files.stamp not in self._tracked:
            checkout = os.path.join(self._top, files.checkout)
            self._tracked[files.stamp] = repository.tracked_although_ignored(checkout, files.stamp)
        return (self._root + path).removeprefix(files.checkout) in self._tracked[files.stamp]


def _has_a_pattern(text: str) -> bool:
    """A new repository's exclude file has only comments, and should cost nothing."""
    return any(line.strip() and not line.startswith("#") for line in text.splitlines())
