"""The settings in force: the environment's, then the user's, then the team's."""

from __future__ import annotations

import os

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.runtime import user_folders
from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.files import is_inside, read_optional_text
from orgbrief.runtime.memo import remembered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TEAM_FILE = "orgbrief.toml"


class Settings:
    """Plain values. `settings_schema` validates a file whenever its text has changed."""

    def __init__(self, user: dict[str, Any], team: dict[str, Any]) -> None:
        given = team | user
        self.org: str = user.get("org", "")
        self.repository_folders: bool = user.get("repository_folders", True)
        self.model: bool = user.get("model", True)
        self.passages: bool = given.get("passages", True)
        self.budget: int = min(given.get("budget", limits.BRIEF_BYTES), limits.HOST_BYTES)
        self.language: str = (user | team).get("language", "")
        scopes = os.environ.get("ORGBRIEF_SCOPE", "").strip() or ",".join(given.get("scope", ()))
        self.scopes = tuple(sorted({scope.strip().casefold() for scope in scopes.split(",")} - {""}))
        # Neither side can serve what the other withholds.
        types = {*team.get("withheld_types", ()), *user.get("withheld_types", ())}
        self.withheld_types = tuple(sorted(types)) if "withheld_types" in given else ("verdict",)


def user_values() -> dict[str, Any]:
    return _values(user_folders.user_settings_file(), is_team=False)


def team_values(root: str) -> dict[str, Any]:
    path = os.path.join(root, TEAM_FILE)
    if os.path.islink(path) and not is_inside(path, root):
        raise OrgbriefError(f"{path}: it links out of the folder; put the settings there themselves")
    return _values(path, is_team=True)


def _values(path: str, *, is_team: bool) -> dict[str, Any]:
    def validate() -> dict[str, Any]:
        from orgbrief.settings.schema import validated

        return validated(path, text, is_team=is_team)

    text = read_optional_text(path, limits.SETTINGS_BYTES)
    return remembered(f"settings-{digest_of(path)}", text, validate) if text else {}
