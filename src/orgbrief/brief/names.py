"""How the brief names pages. From any name, with its folder's line, the path can be told."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from orgbrief.budget import clip
from orgbrief.pages.order import is_index, without_suffix
from orgbrief.pages.page import Card
from orgbrief.pages.short_paths import short_paths
from orgbrief.quoting import as_text

_TITLE_BYTES = 100
_WORD = re.compile(r"[^\W_]+")


class Name(NamedTuple):
    path: str
    folder: str
    """The folder on whose line it stands. It ends in "/", or is empty."""
    stem: str
    """The rest of the path, as it is written."""
    marks: str = ""
    title: str = ""

    @property
    def text(self) -> str:
        title = f" ({clip(self.title, _TITLE_BYTES)})" if self.title else ""
        return self.stem + title + self.marks


class Naming:
    """Leaves out of each path the commonest suffix, and an export's ids."""

    def __init__(self, paths: Sequence[str]) -> None:
        without_ids = short_paths(paths)
        self._has_ids = bool(without_ids)
        short = {path: without_ids.get(path, path) for path in paths}
        stems = {path: without_suffix(spelling) for path, spelling in short.items()}
        suffixes = Counter(short[path].removeprefix(stem) for path, stem in stems.items())
        self._suffix = max(sorted(suffixes), key=suffixes.__getitem__, default=".md")
        namesakes = Counter(map(str.casefold, [*stems.values(), *short.values()]))
        self._written: dict[str, tuple[str, str]] = {}
        """Each page's folder, and the rest of its path."""
        indexes: dict[str, list[str]] = {}
        for path, spelling in short.items():
            folder = _folder_of(spelling)
            name = spelling.removeprefix(folder)
            if is_index(name):
                indexes.setdefault(folder, []).append(path)
            is_clear = namesakes[stems[path].casefold()] == 1
            self._written[path] = folder, name.removesuffix(self._suffix) if is_clear else name
        self._only_indexes = {paths[0] for paths in indexes.values() if len(paths) == 1}

    def heading(self, is_nested: bool) -> str:
        ids = "; org_read needs no export id" if self._has_ids else ""
        if not is_nested:
            return f"## Pages (path = folder/name, plus {self._suffix}{ids})"
        return (
            f"## Pages (path = folders/name, plus {self._suffix}{ids}; folders nest by indent; "
            '"." or "name/" = that folder\'s index page; +N = N more pages)'
        )

    def top_folder(self, path: str, prefix: str) -> str:
        """The folder of a page's source. Where an id is left out, it is not spelled like the prefix."""
        folder, _ = self._written[path]
        return "".join(f"{part}/" for part in folder.split("/")[: prefix.count("/")])

    def plain(self, marks_by_path: Mapping[str, str]) -> list[Name]:
        names = []
        for path, marks in marks_by_path.items():
            folder, stem = self._written[path]
            names.append(Name(path, folder, as_text(stem), marks))
        return names

    def compact(self, marks_by_path: Mapping[str, str], top: str) -> list[Name]:
        """An index page goes by its folder's name, and a folder with one page moves to its parent's line."""
        in_folder = Counter(self._written[path][0] for path in marks_by_path)
        in_or_below: Counter[str] = Counter()
        for folder, count in in_folder.items():
            in_or_below.update(dict.fromkeys(_lineage(folder), count))
        homes = {
            folder: next(each for each in _lineage(folder) if in_or_below[each] > 1 or len(each) <= len(top))
            for folder in in_folder
        }
        names = []
        for path, marks in marks_by_path.items():
            folder, stem = self._written[path]
            stem = folder.removeprefix(homes[folder]) + ("" if path in self._only_indexes else stem)
            names.append(Name(path, homes[folder], _between_commas(stem or "."), marks))
        return names


def title_worth(card: Card) -> float:
    """How much the title says that the path does not, from 0 to 1."""
    title, path, name = (
        {word.lstrip("0") for word in _WORD.findall(text.casefold())}
        for text in (card.title, card.path, without_suffix(card.path.rpartition("/")[2]))
    )
    untold = title - path
    return sum(map(len, untold)) / sum(map(len, untold | name)) if untold else 0


def _between_commas(stem: str) -> str:
    text = as_text(stem)
    return f'"{text}"' if "," in text and text == stem else text


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _lineage(folder: str) -> Iterator[str]:
    """The folder, then each above it."""
    while folder:
        yield folder
        folder = _folder_of(folder[:-1])
    yield ""
