"""The notes that enrichment adds to a page: one JSON file each, in `org/.orgbrief/notes/`."""

import os
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ValidationError

from orgbrief.errors import OrgbriefError
from orgbrief.library.reader import Unreadable
from orgbrief.pages.secrets import mask_secrets
from orgbrief.runtime.files import is_inside, write_atomically
from orgbrief.sources.listing import NOTES_FOLDER

Line = Annotated[str, AfterValidator(lambda text: " ".join(mask_secrets(text).split()))]


class SectionNotes(BaseModel):
    heading: Line
    asks: list[Line] = []
    files: list[Line] = []
    """Globs of the files whose writing the section governs."""
    commands: list[Line] = []
    """The shell commands that it governs, such as `git commit`."""


class Notes(BaseModel):
    version: Literal[1]
    hash: str
    """The `content_hash` of the page's text. The notes count only while the page has it."""
    description: Line = ""
    sections: list[SectionNotes] = []
    defines: list[Line] = []
    uses: list[Line] = []
    bound: dict[Line, str] = {}
    """For a term in `uses`, the path of the page that defines it."""
    pending: list[int] = []
    """For a page that is done in parts, the numbers of the sections that are still to do."""


def read_notes(text: str | Unreadable) -> Notes | Unreadable:
    if isinstance(text, Unreadable):
        return text
    try:
        return Notes.model_validate_json(text)
    except ValidationError as error:
        if re.search(r"^<{7} ", text, re.MULTILINE):
            return Unreadable("it has merge-conflict marks")
        fault = error.errors()[0]
        return Unreadable(f"it is damaged ({': '.join([*map(str, fault['loc'][:1]), fault['msg']])})")


def notes_file(root: str, page: str) -> str:
    path = os.path.join(root, f"{NOTES_FOLDER}{page}.json")
    if os.path.islink(path) or not is_inside(path, root):
        raise OrgbriefError(f"{path} is a link or lies behind one; notes are written only inside {root}")
    return path


def write_notes(root: str, page: str, notes: Notes) -> None:
    write_atomically(
        notes_file(root, page), f"{notes.model_dump_json(indent=2, exclude_defaults=True)}\n".encode()
    )
