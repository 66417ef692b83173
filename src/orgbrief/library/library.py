"""A folder of pages, with its settings and caches. Cheap to import and to open."""

from __future__ import annotations

import os

from orgbrief import __version__
from orgbrief.errors import NoOrgError
from orgbrief.runtime.background import Job, own_command
from orgbrief.runtime.digest import digest_of
from orgbrief.settings.values import Settings, team_values, user_values
from orgbrief.sources import first_folder
from orgbrief.sources.listing import Listing, holds_a_page

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import TypeVar

    from orgbrief.library.catalog import Catalog
    from orgbrief.pages.gate import Policy
    from orgbrief.runtime.database import Databases

    T = TypeVar("T")


class Org:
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
        self.key = digest_of(__version__, self.root, self.settings.withheld_types, self.settings.scopes)
        self.is_scratch = scratch
        self.indexing = Job(f"indexing-{self.key}")
        self._catalog: Catalog | None = None
        self._depth = 0
        self._opened: Databases | None = None

    @property
    def policy(self) -> Policy:
        from orgbrief.pages.gate import Policy

        return Policy(self.settings.withheld_types, self.settings.scopes)

    def catalog(self, *, patience: float | None = None, listing: Listing | None = None) -> Catalog:
        """The pages as the files are now; within one `attempt`, as they were when it first asked.

        Raises BusyError, keeping its progress, if that takes more than `patience` seconds.
        """
        from orgbrief.library.catalog import SCHEMA, Catalog
        from orgbrief.library.update import sync

        if self._catalog:
            return self._catalog
        database = self.database("catalog", SCHEMA)
        listing = listing or Listing(self.root)
        sync(database, listing, lambda: self.policy, patience)
        if self._depth:
            database.execute("BEGIN")  # one view of the pages, whatever other processes write meanwhile
        catalog = Catalog(database, listing)
        self._catalog = catalog if self._depth else None
        return catalog

    def database(self, name: str, schema: str, *, shared: bool = False) -> sqlite3.Connection:
        """A connection, in autocommit, to this folder's cache or to one `shared` by all folders.

        Ask for it anew in each `attempt`: it is replaced when the cache is damaged.
        """
        return self._databases.connection(name, schema, shared=shared)

    def attempt(self, work: Callable[[], T]) -> T:
        """Runs `work`, and runs it again on a new cache if the cache is damaged or cannot be written."""
        if self._depth:
            return work()

        def once() -> T:
            self._depth = 1
            try:
                return work()
            finally:
                self._depth, self._catalog = 0, None

        return self._databases.attempt(once)

    @property
    def cache_fault(self) -> str:
        """Why the cache is kept in memory, if it is."""
        return self._databases.fault

    def start_indexing(self) -> None:
        if not self.is_scratch:
            self.indexing.start(["index", "--background", "--org", self.root])

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    @property
    def _databases(self) -> Databases:
        if not self._opened:
            from orgbrief.runtime.database import Databases

            self._opened = Databases(None if self.is_scratch else self.key)
        return self._opened


def open_org(given: str | None, project: str | None) -> Org:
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
    org = Org(
        root,
        Settings(user, team_values(root)),
        source=first_folder.REPOSITORY * (first_folder.REPOSITORY in same),
    )
    if used.origin == first_folder.REPOSITORY and len(usable) > 1 and usable[1].origin not in same:
        org.displaced = usable[1].folder
    return org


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
