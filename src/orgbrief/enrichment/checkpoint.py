"""How far a walk has come. Finished work is in the notes themselves, so losing this loses none."""

from pydantic import BaseModel

from orgbrief.errors import OrgbriefError
from orgbrief.library.library import Library
from orgbrief.runtime import paths
from orgbrief.runtime.memo import keep, recall


class Assignment(BaseModel):
    """One page's part of a batch."""

    hash: str
    headings: dict[int, str]
    """By section number."""
    section_count: int


class Checkpoint(BaseModel):
    mode: str
    cursor: dict[str, str] = {}
    """The pages that the walk has passed with no notes to show for it, each with its hash."""
    doubts_asked: set[str] = set()
    handed_out: dict[str, Assignment] | None = None
    """The batch that `--next` gave; empty for a binding task."""


def load(library: Library, mode: str | None) -> Checkpoint:
    """Another `mode` than the stored one starts the walk afresh."""
    stored = recall(f"enrich-{library.key}", None)
    checkpoint = Checkpoint.model_validate_json(stored) if stored else Checkpoint(mode=mode or "")
    return checkpoint if mode in (None, checkpoint.mode) else Checkpoint(mode=mode or "")


def save(library: Library, checkpoint: Checkpoint) -> None:
    if not keep(f"enrich-{library.key}", None, checkpoint.model_dump_json()):
        raise OrgbriefError(f"the checkpoint cannot be written in {paths.cache_folder()}")
