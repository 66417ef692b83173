"""Removes the copies of git sources that no settings file names any longer."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from orgbrief.errors import OrgbriefError
from orgbrief.runtime import paths, user_folders
from orgbrief.runtime.locks import lock_for
from orgbrief.runtime.pruning import remove_folder
from orgbrief.settings.values import team_values, user_values
from orgbrief.sources.copies import COPIES, NAMED_IN, Remote
from orgbrief.sources.mounts import base_of


def remove_unused_copies() -> list[str]:
    """Returns their names."""
    removed = []
    for folder in Path(paths.cache_folder(), COPIES).glob("*"):
        with suppress(Timeout), lock_for(str(folder), wait=False):
            files = (os.fsdecode(note.read_bytes()) for note in folder.glob(f"{NAMED_IN}*"))
            if not any(_names(file, folder.name) for file in files):
                remove_folder(str(folder))
                removed.append(folder.name)
    return removed


def _names(settings_file: str, copy_name: str) -> bool:
    is_users = settings_file == user_folders.user_settings_file()
    try:
        values = user_values() if is_users else team_values(os.path.dirname(settings_file))
    except (OrgbriefError, OSError):
        return True  # it may name the copy again once it is mended
    base = base_of(settings_file)
    remotes = (Remote(entry, settings_file, base) for entry in values.get("sources", ()) if "git" in entry)
    return any(remote.copy_name == copy_name for remote in remotes)
