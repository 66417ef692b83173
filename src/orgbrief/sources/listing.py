"""Lists the pages, with a signature that changes when a file does. It opens no page."""

from __future__ import annotations

import marshal
import os
import time

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.pages.order import PAGE_SUFFIXES
from orgbrief.runtime.digest import digest
from orgbrief.runtime.files import is_inside
from orgbrief.sources.ignore import IGNORE_FILE, Ignored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

NOTES_FOLDER = ".orgbrief/notes/"
Signature = tuple[int, ...]
UNSETTLED: Signature = ()
"""For a file so new that another edit could leave its times as they are."""

_SECOND = 1_000_000_000


class Listing:
    def __init__(self, root: str) -> None:
        self.root = root
        self.skipped: dict[str, str] = {}
        """Paths that look like pages, or folders of them, and the reason why they are not read."""
        self._links: list[str] = []
        ignored = Ignored(root)
        self.pages = self._signatures(self._walk("", PAGE_SUFFIXES, ignored if ignored.rules else None))
        self._follow_links()
        ignored.save()
        notes = os.path.join(root, NOTES_FOLDER)
        has_notes = os.path.isdir(notes) and is_inside(notes, root)
        self.notes = self._signatures(self._walk(NOTES_FOLDER, (".json",), None)) if has_notes else {}
        self.is_settled = all(self.pages.values()) and all(self.notes.values())
        # Later versions of marshal write equal values in more than one way.
        self.digest = digest(marshal.dumps((self.pages, self.notes, self.skipped), 2))

    def _walk(
        self, start: str, suffixes: tuple[str, ...], is_ignored: Callable[[str], bool] | None
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        pending, seen = [start], 0
        while pending:
            folder = pending.pop()
            entries = self._entries(folder, start)
            seen += len(entries)
            if seen > limits.FOLDER_ENTRIES:
                raise self._too_many(f"{limits.FOLDER_ENTRIES:,} files and folders")
            for entry in entries:
                name = entry.name
                if name[0] == ".":
                    continue
                path = folder + name
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
                if not (is_folder or name.lower().endswith(suffixes)):
                    continue
                if is_ignored and is_ignored(path + "/" * is_folder):
                    continue
                if not name.isascii() and name.encode(errors="replace").decode() != name:
                    self.skipped[path.encode(errors="replace").decode()] = "its name is not UTF-8"
                elif entry.is_symlink():
                    self._links.append(path)
                elif is_folder:
                    pending.append(path + "/")
                else:
                    yield path, entry

    def _entries(self, folder: str, start: str) -> list[os.DirEntry[str]]:
        if folder.count("/", len(start)) > limits.FOLDER_DEPTH:
            self.skipped[folder] = f"it is nested deeper than the limit of {limits.FOLDER_DEPTH} folders"
            return []
        try:
            return list(os.scandir(os.path.join(self.root, folder)))
        except OSError as error:
            if not folder:
                raise
            self.skipped[folder] = f"it cannot be listed ({error.strerror})"
            return []

    def _signatures(self, files: Iterator[tuple[str, os.DirEntry[str]]]) -> dict[str, Signature]:
        signatures: dict[str, Signature] = {}
        now = time.time_ns()
        recent = now - 2 * _SECOND
        for path, entry in files:
            try:
                status = entry.stat()
            except FileNotFoundError:
                continue
            except OSError as error:
                self.skipped[path] = f"it cannot be read ({error.strerror})"
                continue
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            if (changed > recent or modified > recent) and _in_this_tick(now, modified, changed):
                signatures[path] = UNSETTLED
            else:
                signatures[path] = status.st_size, modified, changed, status.st_ino
        if len(signatures) > limits.PAGE_COUNT:
            raise self._too_many(f"{limits.PAGE_COUNT:,} pages")
        return signatures

    def _follow_links(self) -> None:
        """A link is a page only if it leads to one. A linked folder inside is listed where it really is."""
        for path in self._links:
            real = os.path.realpath(os.path.join(self.root, path))
            if not is_inside(real, self.root):
                self.skipped[path] = "it links out of the folder"
            elif not os.path.exists(real):
                self.skipped[path] = "it is a broken link"
            elif (target := os.path.relpath(real, self.root).replace(os.sep, "/")) in self.pages:
                self.pages[path] = self.pages[target]
            elif not os.path.isdir(real):
                self.skipped[path] = "it links to a file that is not a page"

    def _too_many(self, limit: str) -> OrgbriefError:
        remedy = f"choose a smaller folder, or leave some out in {IGNORE_FILE}"
        return OrgbriefError(f"{self.root} holds more than the limit of {limit}: {remedy}")


def _in_this_tick(now: int, *times: int) -> bool:
    # Whole seconds betray a file system with a coarse clock.
    return any(abs(now - moment) < (_SECOND // 50 if moment % _SECOND else 2 * _SECOND) for moment in times)


def holds_a_page(root: str) -> bool:
    """Stops at the first, so that it costs next to nothing."""
    try:
        for _, folders, names in os.walk(root):
            if any(name[0] != "." and name.lower().endswith(PAGE_SUFFIXES) for name in names):
                return True
            folders[:] = [name for name in folders if name[0] != "."]
    except RecursionError:
        return True  # the listing says what is too deep
    return False
