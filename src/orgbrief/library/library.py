"""A folder of pages, with its settings and caches. Cheap to import and to open."""

from __future__ import annotations

import os

from orgbrief.errors import NoOrgError
from orgbrief.library.view import View
from orgbrief.runtime.background import Job, own_command
from orgbrief.runtime.code import fingerprint
from orgbrief.runtime.digest import digest_of
from orgbrief.settings.values import Settings, team_values, user_values
from orgbrief.sources import first_folder
from orgbrief.sources.listing import holds_a_page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeVar

    from orgbrief.library.reader import Unreadable
    from orgbrief.pages.page import Page, Withheld
    from orgbrief.runtime.database import Databases

    T = TypeVar("T")


class Library:
    def __init__(
        self, root: str, settings: Settings | None = None, *, source: str = "", scratch: bool = False
    ) -> None:
        """A `scratch` folder is a temporary copy, whose own caches stay in memory."""
        self.root = os.path.realpath(root)
        self.settings = settings or Settings(user_values(), team_values(self.root))
        self.source = source or self.root
        """How the brief names the folder."""
        self.displaced = ""
        """The user's own folder, if the repository's is used in its place."""
        self.key = digest_of(fingerprint(), self.root, self.settings.withheld_types, self.settings.scopes)
        self.is_scratch = scratch
        self.indexing = Job(f"indexing-{self.key}")
        self.derived: dict[object, tuple[str, Any]] = {}
        """What `View.derived` keeps between calls."""
        self._opened: Databases | None = None

    def call(self, work: Callable[[View], T], *, patience: float | None = None) -> T:
        """Runs `work` on one view of the pages. It runs again on a new cache if the cache fails it.

        Where preparing the view takes over `patience` seconds, BusyError is raised and the progress is kept.
        """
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
        from orgbrief.library.loader import Loader

        return Loader(self.root, self.settings).pages(paths)

    @property
    def cache_fault(self) -> str:
        """Why the cache is kept in memory, if it is."""
        return self.databases.fault

    def is_same_as(self, other: Library) -> bool:
        """Whether the two give the same answers to every call."""
        return (self.root, self.source, vars(self.settings)) == (
            other.root,
            other.source,
            vars(other.settings),
        )

    def start_indexing(self) -> None:
        if not self.is_scratch:
            self.indexing.start(["index", "--background", "--org", self.root])

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @property
    def databases(self) -> Databases:
        if not self._opened:
            from orgbrief.runtime.database import Databases

            self._opened = Databases(None if self.is_scratch else self.key)
        return self._opened


def open_library(given: str | None, project: str | None) -> Library:
    """The folder for a session in `project`. Raises NoOrgError where there is none."""
    user = user_values()
    options = first_folder.candidates(given, project, Settings(user, {}))
    usable = [candidate for candidate in options if not candidate.objection]
    if not usable:
        raise NoOrgError(_no_org(options))
    used = usable[0]
    first_folder.must_exist(used)
    root = os.path.realpath(used.folder)
    same = [candidate.origin for candidate in usable if os.path.realpath(candidate.folder) == root]
    label = first_folder.REPOSITORY if first_folder.REPOSITORY in same else ""
    library = Library(
        root,
        Settings(user, team_values(root)),
        source=label,
    )
    if used.origin == first_folder.REPOSITORY and len(usable) > 1 and usable[1].origin not in same:
        library.displaced = usable[1].folder
    return library


def _no_org(options: list[first_folder.Candidate]) -> str:
    passed_over = "".join(
        f" {candidate.folder} is not used: {candidate.objection}."
        for candidate in options
        if os.path.islink(candidate.folder) or holds_a_page(candidate.folder)
    )
    return (
        f"there is no org/ yet.{passed_over} Run the onboard skill (/orgbrief:onboard), "
        f"or choose a folder of Markdown with `{own_command()} use PATH`"
    )
