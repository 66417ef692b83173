"""Where corrections are kept. The user's own are mounted as sources, so they are searched like any page."""

import os

from orgbrief.runtime import user_folders
from orgbrief.runtime.digest import digest_of
from orgbrief.sources.repository import origin_of, shared_git_folder, without_ending
from orgbrief.sources.source import CORRECTIONS, Source

TEAM_FOLDER = "corrections"
"""In a repository's org/."""
MINE, OWN = "my-corrections", "own-corrections"


def my_corrections(repository: str) -> Source:
    """The user's, for one repository and its worktrees. The folder may not exist yet."""
    folder = os.path.join(_folder(), digest_of(shared_git_folder(repository)))
    # Kept under its origin, they outlast a move of the checkout, or a fresh clone.
    if not os.path.isdir(folder) and (origin := origin_of(repository)):
        folder = os.path.join(_folder(), digest_of(_without_transport(origin)))
    return Source(CORRECTIONS, MINE, f"{MINE}/", folder, "your corrections for this repository", top=folder)


def own_corrections() -> Source:
    """The user's, for all their projects. The folder may not exist yet."""
    folder = os.path.join(_folder(), "all")
    return Source(CORRECTIONS, OWN, f"{OWN}/", folder, "your corrections for all projects", top=folder)


def team_corrections(org_folder: str) -> Source:
    """For an org/ that holds nothing else. In any other, they are pages of the first folder."""
    folder = os.path.join(org_folder, TEAM_FOLDER)
    return Source(CORRECTIONS, TEAM_FOLDER, f"{TEAM_FOLDER}/", folder, "this repository's corrections")


def has_any() -> bool:
    return os.path.isdir(_folder())


def _without_transport(origin: str) -> str:
    """The same for `git@host:acme/billing.git` and `https://host/acme/billing`."""
    place = origin.rpartition("://")[2].rpartition("@")[2].replace(":", "/")
    return without_ending(place).casefold()


def _folder() -> str:
    return os.path.join(user_folders.data_folder(), "corrections")
