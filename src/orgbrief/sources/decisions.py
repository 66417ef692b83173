"""Finds a repository's decision records in their usual places."""

import os

from orgbrief.runtime.files import is_inside
from orgbrief.sources.listing import holds_a_page
from orgbrief.sources.repository import git_text

_USUAL_PLACES = ("docs/adr", "doc/adr", "docs/decisions", "docs/architecture/decisions")


def decision_folders(repository: str) -> list[str]:
    """Each from the repository's root. adr-tools names its folder in the file `.adr-dir`."""
    named = git_text(os.path.join(repository, ".adr-dir")).strip().partition("\n")[0].strip()
    found: list[str] = []
    for place in (named.replace("\\", "/"), *_USUAL_PLACES):
        folder = os.path.join(repository, place)
        if not (place and place.isprintable() and os.path.isdir(folder) and is_inside(folder, repository)):
            continue
        path = os.path.relpath(folder, repository).replace(os.sep, "/")
        is_known = any(is_inside(folder, os.path.join(repository, other)) for other in found)
        if path.split("/")[0] not in (".", "..") and not is_known and holds_a_page(folder):
            found.append(path)
    return found
