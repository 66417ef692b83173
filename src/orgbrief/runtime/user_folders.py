"""Where the user's own settings and pages are kept. platformdirs loads slowly, so its answer is cached."""

import os

from orgbrief.runtime.memo import remembered
from orgbrief.runtime.paths import APP


def user_settings_file() -> str:
    return os.path.join(_user_folders()[0], "settings.toml")


def data_folder() -> str:
    return _user_folders()[1]


def own_org_folder() -> str:
    return os.path.join(data_folder(), "org")


def _user_folders() -> tuple[str, str]:
    def ask_platformdirs() -> tuple[str, str]:
        import platformdirs

        folders = platformdirs.PlatformDirs(APP, appauthor=False)
        return folders.user_config_dir, folders.user_data_dir

    inputs = [os.environ.get(name) for name in ("HOME", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME")]
    return remembered("user-folders", inputs, ask_platformdirs)
