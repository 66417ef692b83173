"""The lower rungs of the ladder: page names by folder, and counts where the names do not fit."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from orgbrief.brief.names import Name
from orgbrief.budget import Claim, breadth_first, counted, size, spend_fairly, take_while_room
from orgbrief.quoting import as_text


class FolderLine(NamedTuple):
    folder: "Folder"
    names: Sequence[Name] = ()
    unnamed: int = 0
    """Pages in or below the folder that no other line names or counts."""

    @property
    def text(self) -> str:
        parts = [name.text for name in self.names]
        if self.unnamed and self.folder.is_nested:
            parts.append(f"+{self.unnamed}")
        elif self.unnamed:
            parts.append(f"+{self.unnamed} more" if parts else f"({counted(self.unnamed, 'page')})")
        return f"{self.folder.label}: {self.folder.separator.join(parts)}".rstrip()

    @property
    def cost(self) -> int:
        return size(self.text) + 1


class Folder:
    """A folder's names, in reading order, and its subfolders.

    Its line starts with its whole path or, if it `is_nested`, with its name, indented under its parent's.
    """

    def __init__(self, path: str, names: Iterable[Name], is_nested: bool, parent: "Folder | None" = None):
        self.path = path
        """Ends in "/", or is empty for the top of the first folder."""
        self.is_nested = is_nested
        self.separator = "," if is_nested else ", "
        self.names: list[Name] = []
        below: dict[str, list[Name]] = {}
        for name in names:
            if name.folder == path:
                self.names.append(name)
            else:
                below.setdefault(name.folder[: name.folder.index("/", len(path)) + 1], []).append(name)
        self.indent: str = ""
        shown = path
        if is_nested and parent and parent.path:
            self.indent, shown = parent.indent + " ", path.removeprefix(parent.path)
        self.label = f"{self.indent}{as_text(shown.removesuffix('/') or '.')}/"
        self.children = [Folder(_shared_folder(its), its, is_nested, self) for its in below.values()]
        self.count: int = len(self.names) + sum(child.count for child in self.children)
        self._has_line = bool(self.names or (is_nested and path))

    @cached_property
    def full_cost(self) -> int:
        own = FolderLine(self, self.names).cost if self._has_line else 0
        return own + sum(child.full_cost for child in self.children)

    @cached_property
    def least_cost(self) -> int:
        return min(self.full_cost, FolderLine(self, (), self.count).cost)

    def all_lines(self) -> list[FolderLine]:
        own = [FolderLine(self, self.names)] if self._has_line else []
        return own + [line for child in self.children for line in child.all_lines()]

    def lines(self, room: int) -> list[FolderLine]:
        """Lines that account for every page in `room` bytes, which the folders share max-min fairly."""
        if self.full_cost <= room:
            return self.all_lines()
        children = self.children
        own_least = FolderLine(self, (), self.count).cost
        if (own_least if self._has_line else 0) + sum(child.least_cost for child in children) > room:
            largest_first = sorted(children, key=lambda child: -child.count)
            listed = set(take_while_room(largest_first, lambda child: child.least_cost, room - own_least))
            children = [child for child in children if child in listed]
        claims = [Claim(child.least_cost, child.full_cost, child.lines) for child in children]
        own_count = self.count - sum(child.count for child in children)
        if own_count or self._has_line:
            whole = FolderLine(self, self.names, own_count - len(self.names))
            least = min(FolderLine(self, (), own_count).cost, whole.cost)
            claims.insert(0, Claim(least, whole.cost, lambda share: [self._own_line(whole, share)]))
        return [line for lines in spend_fairly(claims, room, cost_of_lines) for line in lines]

    def _own_line(self, whole: FolderLine, room: int) -> FolderLine:
        if whole.cost <= room:
            return whole
        count = len(whole.names) + whole.unnamed
        room -= FolderLine(self, (), count).cost
        # The folder's own pages take turns with those that have moved up from a folder of their own.
        kinds = [
            [name for name in self.names if ("/" in name.stem) == has_moved] for has_moved in (False, True)
        ]
        chosen = set(
            take_while_room(breadth_first(kinds), lambda name: size(name.text) + len(self.separator), room)
        )
        return FolderLine(self, [name for name in self.names if name in chosen], count - len(chosen))


def cost_of_lines(lines: Iterable[FolderLine]) -> int:
    return sum(line.cost for line in lines)


def _shared_folder(names: Sequence[Name]) -> str:
    """The deepest folder that holds them all, so that a folder with only one subfolder needs no line."""
    shared = names[0].folder
    for folder in {name.folder for name in names}:
        while not folder.startswith(shared):
            shared = shared[: shared.rfind("/", 0, -1) + 1]
    return shared
