"""Changes a settings file, and keeps its other lines and comments."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import tomlkit
from tomlkit.exceptions import TOMLKitError

from orgbrief import limits
from orgbrief.errors import OrgbriefError
from orgbrief.runtime.files import is_inside, read_optional_text, write_atomically
from orgbrief.runtime.locks import editing
from orgbrief.settings.validation import setting_name, validated


@contextmanager
def edited(path: str, *, is_team: bool) -> Iterator[tomlkit.TOMLDocument]:
    """The file's document, which is checked and written back unless the block raises."""
    if is_team and not is_inside(path, os.path.dirname(path)):
        raise OrgbriefError(f"{path}: it links out of the folder; put the settings there themselves")
    with editing(path):
        try:
            document = tomlkit.parse(read_optional_text(path, limits.SETTINGS_BYTES))
        except TOMLKitError as error:
            raise OrgbriefError(f"{path}: it is not valid TOML: {error}") from None
        yield document
        validated(path, document.as_string(), is_team=is_team)
        write_atomically(path, document.as_string().encode())


def key_in(document: tomlkit.TOMLDocument, name: str) -> str:
    """The setting's key as the file spells it."""
    return next((key for key in document if setting_name(key) == name), name)
