"""Writes and removes notes files, only where the user can commit them."""

import os
from contextlib import suppress

from orgbrief.library.notes import Notes, notes_file, write_notes
from orgbrief.library.notes_audit import audit_notes
from orgbrief.library.view import View
from orgbrief.sources.walk import NOTES_FOLDER, page_named_by


class NotesStore:
    def __init__(self, view: View) -> None:
        self._library = view.library
        self._files = {page_named_by(file): file for file in view.listing.notes}
        self._audit = audit_notes(view)

    def check(self, page: str) -> None:
        """Raises where the page's notes could not be written."""
        notes_file(*self._place(self._file_for(page)))

    def write(self, page: str, notes: Notes) -> None:
        file = self._file_for(page)
        write_notes(*self._place(file), notes.as_stored(file))

    def tidy(self, current: dict[str, Notes]) -> int:
        """Moves a renamed page's notes, and removes those that outlive their page.

        Returns how many of the latter there were.
        """
        for file, pages in self._audit.renamed.items():
            claimants = [page for page in pages if page in current]
            for page in claimants:
                self.write(page, current[page])
            if claimants:  # else only a read-only source has the text
                self._remove(file)
        for file in self._audit.outlived:
            self._remove(file)
        return len(self._audit.outlived)

    def _file_for(self, page: str) -> str:
        """Its present file, or else one in the innermost repository, such as a submodule."""
        if page in self._files:
            return self._files[page]
        source = self._library.source_of(page)
        home = page[: page.rfind("/") + 1]
        while home != source.prefix and not any(
            os.path.lexists(source.file_of(home + name)) for name in (".git", ".orgbrief")
        ):
            home = home[: home.rfind("/", 0, -1) + 1]
        return f"{home}{NOTES_FOLDER}{page.removeprefix(home)}.json"

    def _place(self, file: str) -> tuple[str, str]:
        home, _, name = file.partition(NOTES_FOLDER)
        return self._library.source_of(file).file_of(home), name.removesuffix(".json")

    def _remove(self, file: str) -> None:
        path = notes_file(*self._place(file))
        with suppress(FileNotFoundError):
            os.unlink(path)
        # A folder's name can say as much as a file's.
        for _ in range(file.partition(NOTES_FOLDER)[2].count("/")):
            path = os.path.dirname(path)
            with suppress(OSError):
                os.rmdir(path)
