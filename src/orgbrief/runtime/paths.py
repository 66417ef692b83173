"""Where orgbrief keeps its cache."""

import os
import sys

APP = "orgbrief"


def cache_folder() -> str:
    """platformdirs' cache folder, which a test checks. Importing it would cost more than a whole start."""
    if sys.platform == "win32":
        local = os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
        return os.path.join(local, APP, "Cache")
    base = os.environ.get("XDG_CACHE_HOME", "").strip()
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    return os.path.join(base, APP)


def made_in_cache(*parts: str) -> str:
    """A folder in the cache, made if need be. Only its owner can enter, since it holds pages' text."""
    os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
    folder = os.path.join(cache_folder(), *parts)
    os.makedirs(folder, exist_ok=True)
    return folder
