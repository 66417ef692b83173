"""The lower rungs of the ladder: page names by folder, and counts where the names do not fit."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from orgbrief.budget import clip, counted, size, take_while_room
from orgbrief.pages.order import without_suffix
from orgbrief.pages.page import Card
from orgbrief.quoting import as_text

_TITLE_BYTES = 100
_WORD = re.compile(r"[^\W_]+")


class Name(NamedTuple):
    path: str
    text: str


class FolderLine(NamedTuple):
    folder: str
    names: Sequence[Name]
    counted: int = 0
    """Pages in or below the folder that no line names or counts."""

    @property
    def text(self) -> str:
        parts = [name.text for name in self.names]
        if self.counted:
            parts.append(f"+{self.counted} more" if parts else f"({counted(self.counted, 'page')})")
        return f"{as_text(self.folder or '.')}/: {', '.join(parts)}".rstrip()

    @property
    def cost(self) -> int:
        return size(self.text) + 1


def page_name(path: str, marks: str, title: str = "") -> Name:
    name = as_text(path.rpartition("/")[2].removesuffix(".md"))
    return Name(path, name + (f" ({clip(title, _TITLE_BYTES)})" if title else "") + marks)


def title_worth(card: Card) -> float:
    """How much the title says that the path does not, from 0 to 1."""
    title, path, name = (
        set(_WORD.findall(text.casefold()))
        for text in (card.title, card.path, without_suffix(card.path.rpartition("/")[2]))
    )
    untold = title - path
    return sum(map(len, untold)) / sum(map(len, untold | name)) if untold else 0


class Tree:
    """A folder, built from names in reading order."""

    def __init__(self, names: Iterable[Name] = (), folder: str = "") -> None:
        self.folder = folder
        self.names: list[Name] = []
        self.children: dict[str, Tree] = {}
        for name in names:
            tree = self
            for part in name.path.split("/")[:-1]:
                if part not in tree.children:
                    tree.children[part] = Tree(folder=f"{tree.folder}/{part}".lstrip("/"))
                tree = tree.children[part]
            tree.names.append(name)

    @cached_property
    def count(self) -> int:
        return len(self.names) + sum(child.count for child in self.children.values())

    @cached_property
    def full_cost(self) -> int:
        own = FolderLine(self.folder, self.names).cost if self.names else 0
        return own + sum(child.full_cost for child in self.children.values())

    @cached_property
    def least_cost(self) -> int:
        return min(self.full_cost, FolderLine(self.folder, (), self.count).cost)

    def all_lines(self) -> list[FolderLine]:
        own = [FolderLine(self.folder, self.names)] if self.names else []
        return own + [line for child in self.children.values() for line in child.all_lines()]

    def lines(self, room: int) -> list[FolderLine]:
        """Lines that account for every page in `room` bytes, which the folders share max-min fairly."""
        if self.full_cost <= room:
            return self.all_lines()
        children = list(self.children.values())
        own_least = FolderLine(self.folder, (), self.count).cost
        if (own_least if self.names else 0) + sum(child.least_cost for child in children) > room:
            largest_first = sorted(children, key=lambda child: -child.count)
            listed = set(take_while_room(largest_first, lambda child: child.least_cost, room - own_least))
            children = [child for child in children if child in listed]
        own_count = self.count - sum(child.count for child in children)

        claims: dict[Tree, tuple[int, int]] = {
            child: (child.least_cost, child.full_cost) for child in children
        }
        if own_count:
            claims[self] = own_least, FolderLine(self.folder, self.names, own_count - len(self.names)).cost
        reserved = sum(least for least, _ in claims.values())
        lines_of: dict[Tree, list[FolderLine]] = {}
        # The modest go first, so that what they leave passes to the others.
        for tree in sorted(claims, key=lambda tree: claims[tree][1]):
            least = claims[tree][0]
            reserved -= least
            share = max(least, min(room // (len(claims) - len(lines_of)), room - reserved))
            lines_of[tree] = [self._own_line(own_count, share)] if tree is self else tree.lines(share)
            room -= sum(line.cost for line in lines_of[tree])
        return [line for tree in (self, *children) for line in lines_of.get(tree, ())]

    def _own_line(self, count: int, room: int) -> FolderLine:
        whole = FolderLine(self.folder, self.names, count - len(self.names))
        if whole.cost <= room:
            return whole
        room -= FolderLine(self.folder, (), count).cost
        names = take_while_room(self.names, lambda name: size(name.text) + 2, room)
        return FolderLine(self.folder, names, count - len(names))
