"""Make a folder of Markdown your org/, in every project that has none of its own. Nothing is copied."""

import os
from argparse import ArgumentParser, Namespace

import tomlkit
from tomlkit.exceptions import TOMLKitError

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.library.library import open_library
from orgbrief.runtime import user_folders
from orgbrief.runtime.files import read_optional_text, write_atomically
from orgbrief.settings.schema import setting_name, validated
from orgbrief.sources.listing import Listing


def configure(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("path", metavar="PATH", nargs="?", help="the folder")
    choice.add_argument("--forget", action="store_true", help="go back to your own folder")


def run(options: Namespace) -> None:
    if options.forget:
        _store(None)
        print(f"No folder is chosen now. Your own is {user_folders.own_org_folder()}.")
        return
    folder = os.path.abspath(os.path.expanduser(options.path))
    if not os.path.isdir(folder):
        raise OrgbriefError(f"{folder} is not a folder")
    count = len(Listing(folder).pages)
    _store(folder)
    print(f"Your org/ is now {folder} ({count:,} page{'s' * (count != 1)}).")
    if (here := open_library(None, os.getcwd()).root) != os.path.realpath(folder):
        print(f"In this project, {here} comes first.")


def _store(folder: str | None) -> None:
    """The user's other settings and comments stay."""
    path = user_folders.user_settings_file()
    try:
        settings = tomlkit.parse(read_optional_text(path, limits.SETTINGS_BYTES))
    except TOMLKitError as error:
        raise OrgbriefError(f"{path}: it is not valid TOML: {error}") from None
    key = next((key for key in settings if setting_name(key) == "org"), "org")
    if folder:
        settings[key] = folder
    else:
        settings.pop(key, None)
    validated(path, settings.as_string(), is_team=False)
    write_atomically(path, settings.as_string().encode())
