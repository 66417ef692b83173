"""Where orgbrief keeps its own files."""

import os
import sys

_APP = "orgbrief"


def cache_folder() -> str:
    """platformdirs' cache folder, which a test checks. Importing it would cost more than a whole start."""
    if sys.platform == "win32":
        local = os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
        return os.path.join(local, _APP, "Cache")
    base = os.environ.get("XDG_CACHE_HOME", "").strip()
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    return os.path.join(base, _APP)


def made_in_cache(*parts: str) -> str:
    """A folder in the cache, made if need be. Only its owner can enter, since it holds pages' text."""
    os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
    folder = os.path.join(cache_folder(), *parts)
    os.makedirs(folder, exist_ok=True)
    return folder


def user_settings_file() -> str:
    return os.path.join(_user_folders()[0], "settings.toml")


def own_org_folder() -> str:
    return os.path.join(_user_folders()[1], "org")


def _user_folders() -> tuple[str, str]:
    from orgbrief.folder.memo import remembered

    def ask_platformdirs() -> tuple[str, str]:
        import platformdirs

        folders = platformdirs.PlatformDirs(_APP, appauthor=False)
        return folders.user_config_dir, folders.user_data_dir

    inputs = [os.environ.get(name) for name in ("HOME", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME")]
    return remembered("places", inputs, ask_platformdirs)
