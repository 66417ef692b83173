"""The pages as one call sees them, whatever happens to the files meanwhile."""

from __future__ import annotations

from orgbrief.sources.listing import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import TypeVar

    from orgbrief.errors import Problem
    from orgbrief.library.catalog import Catalog
    from orgbrief.library.library import Library

    T = TypeVar("T")


class View:
    """`Library.call` makes one, and it holds until that call ends. Each part is prepared when first used."""

    def __init__(self, library: Library, patience: float | None) -> None:
        self.library = library
        self.settings = library.settings
        self.patience = patience
        """The seconds that the caller can wait for the caches to catch up; None for as long as it takes."""
        self._listing: Listing | None = None
        self._catalog: Catalog | None = None

    @property
    def listing(self) -> Listing:
        """Which files there are. It opens no page and no database."""
        if not self._listing:
            self._listing = Listing(self.library.sources, self.settings)
        return self._listing

    @property
    def catalog(self) -> Catalog:
        """The parsed pages."""
        if not self._catalog:
            # A warm start needs only the listing, and has no time to load SQLite.
            from orgbrief.library.catalog import SCHEMA, Catalog
            from orgbrief.library.update import update_catalog

            database = self.database("catalog", SCHEMA)
            update_catalog(database, self.listing, self.library, self.patience)
            database.execute("BEGIN")  # from here on, what other processes write is not seen
            self._catalog = Catalog(database, self.listing)
        return self._catalog

    def problems(self) -> list[Problem]:
        """Sources that are missing, untrusted or out of date, and settings that were passed over."""
        return [*self.library.problems, *self.listing.problems]

    def database(self, name: str, schema: str, *, shared: bool = False) -> sqlite3.Connection:
        """A connection, in autocommit, to this library's cache or to one `shared` by all libraries."""
        return self.library.databases.connection(name, schema, shared=shared)

    def derived(self, build: Callable[[Catalog], T]) -> T:
        """`build(catalog)`, which a running server keeps until a page changes."""
        kept, revision = self.library.derived, self.catalog.revision
        if build not in kept or kept[build][0] != revision:
            kept[build] = revision, build(self.catalog)
        value: T = kept[build][1]
        return value
