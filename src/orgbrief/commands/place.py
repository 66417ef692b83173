"""The choice between the team's place and the user's own, for commands that save something."""

import os
from argparse import ArgumentParser

from orgbrief.errors import OrgbriefError
from orgbrief.settings.values import Settings, user_values
from orgbrief.sources import first_folder


def add_place_options(parser: ArgumentParser, *, team: str, own: str) -> None:
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--team", action="store_true", help=f"use {team}")
    place.add_argument("--own", action="store_true", help=f"use {own}, for all your projects")


def team_folder() -> str:
    """This repository's org/, which may not exist yet."""
    candidates = first_folder.candidates(None, os.getcwd(), Settings(user_values(), {}))
    [team] = [candidate for candidate in candidates if candidate.origin == first_folder.REPOSITORY]
    if team.objection not in ("", first_folder.NO_PAGE, first_folder.ONLY_UNREAD):
        raise OrgbriefError(f"{team.folder} would not be used: {team.objection}")
    return team.folder
