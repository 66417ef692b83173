"""The sources in order, with their settings and caches. Cheap to import and to open."""

from __future__ import annotations

import os
import time

from orgbrief.library.view import View
from orgbrief.runtime import paths
from orgbrief.runtime.background import Job
from orgbrief.runtime.code import fingerprint
from orgbrief.runtime.digest import digest_of
from orgbrief.settings.values import Settings, team_values, user_values
from orgbrief.sources.copies import Copy, Remote
from orgbrief.sources.selection import Selection
from orgbrief.sources.source import FIRST, Source, source_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from orgbrief.errors import Problem
    from orgbrief.library.reader import Unreadable
    from orgbrief.pages.page import Page, Withheld
    from orgbrief.runtime.database import Databases

    T = TypeVar("T")


_SECONDS_FOR_A_FIRST_FETCH = 15


class Library:
    def __init__(
        self, root: str, settings: Settings | None = None, *, source: str = "", scratch: bool = False
    ) -> None:
        """One folder alone: `open_library` adds the rest. A `scratch` one keeps its caches in memory."""
        self.root = os.path.realpath(root)
        """The first folder. Where only other sources serve, it is the user's own, and may not exist."""
        self.settings = settings or Settings(user_values(), team_values(self.root))
        self.source = source or self.root
        """How the brief names the first folder."""
        self.sources = [Source(FIRST, "org", "", self.root, self.source)]
        """In order of precedence."""
        self.remotes: list[Remote] = []
        self.problems: list[Problem] = []
        self.project: str | None = None
        """The root of the session's repository."""
        self.displaced = ""
        """The user's own handbook, if the repository's org/ is used in its place."""
        self.is_scratch = scratch
        self.key = digest_of(fingerprint(), self.root, self.settings.scopes, [])
        """Names the caches."""
        self.reopening = ["--org", self.root]
        """The options with which a background command opens this library."""
        self.derived: dict[object, tuple[str, Any]] = {}
        """What `View.derived` keeps between calls."""
        self._opened: Databases | None = None

    def call(self, work: Callable[[View], T], *, patience: float | None = None) -> T:
        """Runs `work` on one view of the pages. It runs again on a new cache if the cache fails it.

        Where preparing the view takes over `patience` seconds, BusyError is raised and the progress is kept.
        """
        self.start_refreshing()
        if self._opened and self._opened.are_replaced:
            self.close()
        failures = 0
        while True:
            try:
                return work(View(self, patience))
            except Exception as error:
                failures += 1
                if not (self._opened and self._opened.recover(error, failures)):
                    raise
            finally:
                if self._opened:
                    self._opened.end_transactions()

    def load(self, paths: Sequence[str]) -> list[Page | Withheld | Unreadable]:
        """Reads the files themselves, so the gate judges each page as it is now."""
        from orgbrief.library.conversions import Conversions
        from orgbrief.library.loader import Loader

        return Loader(self.sources, self.settings, Conversions(self, waits=True)).pages(paths)

    @property
    def cache_folder(self) -> str | None:
        """Where this library's own caches are, if they are on disk. It may not exist yet."""
        return None if self.is_scratch else os.path.join(paths.cache_folder(), "orgs", self.key)

    @property
    def cache_fault(self) -> str:
        """Why the cache is kept in memory, if it is."""
        return self.databases.fault

    def source_of(self, path: str) -> Source:
        return source_of(self.sources, path)

    def file_of(self, path: str) -> str:
        """The file behind a served path."""
        return self.source_of(path).file_of(path)

    def path_of(self, file: str) -> str | None:
        """The path that a file would be served under, if it lies in a source."""
        real = os.path.realpath(file)
        for source in sorted(self.sources, key=lambda source: -len(source.root)):
            if real.startswith(start := os.path.join(source.root, "")):
                return source.prefix + real[len(start) :].replace(os.sep, "/")
        return None

    @property
    def state(self) -> str:
        """Equal for two libraries that give the same answers to every call."""
        sources, problems = [vars(source) for source in self.sources], [*map(str, self.problems)]
        return digest_of(self.key, self.project, self.displaced, vars(self.settings), sources, problems)

    def is_same_as(self, other: Library) -> bool:
        return self.state == other.state

    @property
    def indexing(self) -> Job:
        return Job(f"indexing-{self.key}")

    @property
    def refreshing(self) -> Job:
        return Job(
            f"refreshing-{digest_of([remote.copy_name for remote in self.remotes if remote.is_trusted])}"
        )

    def start_indexing(self) -> None:
        if not self.is_scratch:
            self.indexing.start(["index", "--background", *self.reopening])

    def start_refreshing(self) -> None:
        """Has the git sources fetched in the background, if any is due."""
        copies = {remote: Copy(remote.copy_name) for remote in self.remotes if remote.is_trusted}
        for remote, copy in copies.items():
            copy.note_use(remote.settings_file)
        if any(copy.is_due for copy in copies.values()):
            self.refreshing.start(["sync", "--background", *self.reopening])

    def close(self) -> None:
        self.derived.clear()
        if self._opened:
            self._opened.close()

    @property
    def databases(self) -> Databases:
        if not self._opened:
            from orgbrief.runtime.database import Databases

            self._opened = Databases(None if self.is_scratch else self.key)
        return self._opened


def open_library(org_option: str | None, project: str | None, *, wait: bool = False) -> Library:
    """The sources for a session in `project`, or of what `--org` names. Raises NoOrgError for none.

    With `wait`, a git source that is being fetched for the first time gets some seconds to arrive.
    """
    selection = Selection(org_option, project)
    library = Library(selection.root, selection.settings, source=selection.label)
    mounts = selection.mounts
    library.sources, library.remotes, library.problems = mounts.sources, mounts.remotes, mounts.problems
    library.project, library.displaced = selection.project, selection.displaced
    library.key = digest_of(fingerprint(), library.root, library.settings.scopes, selection.besides)
    library.reopening = [
        f"--org={org_option or ''}",
        f"--project={os.path.abspath(project) if project else ''}",
    ]
    return open_library(org_option, project) if wait and _waited_for_first_fetches(library) else library


def _waited_for_first_fetches(library: Library) -> bool:
    def is_awaited(remote: Remote) -> bool:
        copy = Copy(remote.copy_name)
        is_late = copy.is_fetching and copy.seconds_since_tried > _SECONDS_FOR_A_FIRST_FETCH
        return remote.is_trusted and not (copy.files or copy.fault or is_late)

    if os.environ.get("ORGBRIEF_NO_BACKGROUND") or not any(map(is_awaited, library.remotes)):
        return False
    library.start_refreshing()
    deadline = time.monotonic() + _SECONDS_FOR_A_FIRST_FETCH
    while time.monotonic() < deadline and any(map(is_awaited, library.remotes)):
        time.sleep(0.05)
    return True
