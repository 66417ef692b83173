"""What a settings file may hold."""

import difflib
import os
import tomllib
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from orgbrief import limits
from orgbrief.errors import OrgbriefError

_Words = Annotated[
    list[str], BeforeValidator(lambda value: value.split(",") if type(value) is str else value)
]


class TeamSettings(BaseModel):
    """A repository is not trusted to name a path, a command or a model."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, defer_build=True)

    budget: Annotated[int, Field(ge=limits.SMALLEST_BRIEF_BYTES)] | None = None
    language: str | None = None
    passages: bool | None = None
    scope: _Words | None = None
    withheld_types: _Words | None = None

    @field_validator("language")
    @classmethod
    def _has_a_stemmer(cls, language: str) -> str:
        import Stemmer

        if language.casefold() not in Stemmer.algorithms():
            raise ValueError(f"use one of {', '.join(Stemmer.algorithms())}")
        return language.casefold()


class UserSettings(TeamSettings):
    model: bool | None = None
    org: str | None = None
    repository_folders: bool | None = None

    @field_validator("org")
    @classmethod
    def _is_absolute(cls, path: str) -> str:
        if not os.path.isabs(os.path.expanduser(path)):
            raise ValueError("give the whole path")
        return path


def validated(path: str, text: str, *, is_team: bool) -> dict[str, Any]:
    """The values that the file sets. A fault names the file and the key."""
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OrgbriefError(f"{path}: it is not valid TOML: {error}") from None
    values: dict[str, Any] = {}
    for key, value in table.items():
        if setting_name(key) in values:
            raise OrgbriefError(f"{path}: {key}: it is set twice")
        values[setting_name(key)] = value
    schema = TeamSettings if is_team else UserSettings
    try:
        return schema.model_validate(values).model_dump(exclude_none=True)
    except ValidationError as error:
        faults = (
            f"{fault['loc'][0]}: "
            + (_unknown(str(fault["loc"][0]), schema) if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()[:5]
        )
        raise OrgbriefError(f"{path}: {'; '.join(faults)}") from None


def setting_name(key: str) -> str:
    return key.casefold().replace("-", "_")


def _unknown(key: str, schema: type[BaseModel]) -> str:
    if key in UserSettings.model_fields:
        return "only the user's own settings may set this"
    nearest = difflib.get_close_matches(key, schema.model_fields, 1) or schema.model_fields
    return f"there is no such setting (try {', '.join(nearest)})"
