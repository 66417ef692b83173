"""From a path as a caller spells it to a page or folder of the listing."""

import os
import unicodedata
from collections.abc import Iterable

from orgbrief.budget import clip
from orgbrief.errors import RefusedError
from orgbrief.pages.order import is_index, reading_order, without_suffix
from orgbrief.quoting import as_text
from orgbrief.runtime.files import is_inside
from orgbrief.sources.listing import Listing


def find_page(listing: Listing, spelled: str) -> str | None:
    """Takes any letter case, no suffix, a leading `org/`, or a folder for its index page."""
    possible = _possible_paths(listing.root, spelled)
    for path in possible:
        if path in listing.pages:
            return path
        if path in listing.skipped:
            raise unreadable(path, listing.skipped[path])
    keys = [_folded(without_suffix(path)) for path in possible]
    for is_folder in (False, True):
        pages = filter(is_index, listing.pages) if is_folder else listing.pages
        matches = [
            (keys.index(key), reading_order(path), path)
            for path in pages
            if (key := _folded(path.rpartition("/")[0] if is_folder else without_suffix(path))) in keys
        ]
        if matches:
            return min(matches)[2]
    _must_be_inside(listing.root, spelled)
    return None


def find_folder(root: str, folders: Iterable[str], spelled: str) -> str | None:
    known = list(folders)
    for path in _possible_paths(root, spelled):
        if matches := [folder for folder in known if _folded(folder) == _folded(path)]:
            return path if path in matches else matches[0]
    _must_be_inside(root, spelled)
    return None


def missing(kind: str, spelled: str, visible: Iterable[str]) -> RefusedError:
    """Suggests only from `visible`, so that it names no withheld page."""
    import difflib

    wanted = _folded(without_suffix(spelled[:200])).strip("/")
    by_key: dict[str, list[str]] = {}
    for path in visible:
        key = _folded(without_suffix(path))
        by_key.setdefault(key.rpartition("/")[2], []).append(path)
    names = difflib.get_close_matches(wanted.rpartition("/")[2], by_key, 3, 0.5)
    if not names:
        names = [name for name in by_key if name and name in wanted][:3]
    nearest = [path for name in names for path in difflib.get_close_matches(wanted, by_key[name], 3, 0)][:5]
    advice = f"Nearest: {', '.join(map(as_text, nearest))}" if nearest else "List or search to find one."
    return RefusedError("missing", f"There is no {kind} {shown(spelled)}. {advice}")


def unreadable(path: str, cause: str) -> RefusedError:
    return RefusedError("unreadable", f"{shown(path)} is not served: {cause}.")


def shown(spelled: str) -> str:
    return as_text(clip(spelled.encode(errors="replace").decode(), 200))


def _possible_paths(root: str, spelled: str) -> list[str]:
    """Paths relative to `root` that may be meant. They are only ever looked up, never opened."""
    if "\0" in spelled or len(spelled) > 4096:
        raise RefusedError("malformed", "That is not a path.")
    plain = spelled.strip().replace("\\", "/")
    files = [os.path.join(root, path) for path in (spelled, plain, plain.lstrip("/"))]
    if (rest := plain.removeprefix("./")).partition("/")[0] == "org":
        files.append(os.path.join(root, rest.partition("/")[2]))
    files += [os.path.realpath(file) for file in files]
    start = os.path.join(root, "")
    inside = [
        file for file in (os.path.join(os.path.normpath(p), "") for p in files) if file.startswith(start)
    ]
    return list(dict.fromkeys(file[len(start) : -1].replace(os.sep, "/") for file in inside))


def _must_be_inside(root: str, spelled: str) -> None:
    if not is_inside(os.path.join(root, spelled.replace("\\", "/")), root):
        raise RefusedError("outside", f"{shown(spelled)} leads outside org/, and only its pages are served.")


def _folded(path: str) -> str:
    return (path if path.isascii() else unicodedata.normalize("NFC", path)).casefold()
