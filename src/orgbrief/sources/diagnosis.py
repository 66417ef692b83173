"""What is wrong with the sources, of the kinds that take too long to find at a session's start."""

import os
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from orgbrief import limits
from orgbrief.errors import OrgbriefError, Problem
from orgbrief.runtime.background import own_command
from orgbrief.runtime.files import read_optional_text
from orgbrief.runtime.git import run_git
from orgbrief.runtime.locks import is_locked
from orgbrief.sources import repository
from orgbrief.sources.copies import Copy, Remote
from orgbrief.sources.ignore_patterns import folded, own_patterns, spec_of
from orgbrief.sources.listing import Listing
from orgbrief.sources.mounts import refresh_problem
from orgbrief.sources.source import FIRST, PATH, Source, source_of

_DAY = 24 * 3600
_DAYS_UNTIL_STALE = 7


class IgnoreLine(NamedTuple):
    path: str
    """The ignore file's, as a page beside it would be served."""
    line: int
    text: str


def freshness_problems(
    sources: list[Source], remotes: list[Remote], project: str | None
) -> Iterator[Problem]:
    """Copies whose last refresh failed, and clones that nobody pulls. `View.problems` has the graver ones."""
    for remote in remotes:
        copy = Copy(remote.copy_name)
        if remote.is_trusted and copy.is_fetching and not is_locked(copy.folder):
            remedy = f"`{own_command()} sync` tries again."
            yield Problem(f"source {remote.name}", "its last fetch was cut off", remedy, is_fault=False)
        elif remote.is_trusted and copy.files and copy.fault and not copy.is_stale:
            yield refresh_problem(remote, copy)
    own_repository = project and repository.shared_git_folder(project)
    for source in sources:
        if source.kind in (FIRST, PATH) and repository.shared_git_folder(source.top) != own_repository:
            yield from _stale_clone(source)


def unused_ignore_lines(listing: Listing) -> Iterator[IgnoreLine]:
    """Such a line was meant to keep something back, and does not."""
    for path in sorted(listing.ignore_files):
        file = source_of(listing.sources, path).file_of(path)
        text = read_optional_text(file, limits.SETTINGS_BYTES)
        present = list(_paths_under(os.path.dirname(file)))
        for number, (written, pattern) in enumerate(
            zip(text.split("\n"), own_patterns(text), strict=True), 1
        ):
            if pattern and pattern[0] != "#":
                spec = spec_of([pattern.removeprefix("!")])
                if not any(map(spec.match_file, present)):
                    yield IgnoreLine(path, number, written.strip())


def _paths_under(top: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        start = os.path.join(folder, "")[len(top) + 1 :].replace(os.sep, "/")
        yield from (folded(f"{start}{name}/") for name in subfolders)
        yield from (folded(start + name) for name in names)


def _stale_clone(source: Source) -> Iterator[Problem]:
    """It asks no remote: it reads what the clone knows."""
    origin = repository.origin_of(source.top)
    if not origin:
        return
    remedy = f"Pull it, or let orgbrief keep it current: `{own_command()} add {shlex.quote(origin)} --own`."
    with suppress(OrgbriefError):
        if behind := int(run_git(["rev-list", "--count", "HEAD..@{upstream}"], source.top)):
            commits = "1 commit" if behind == 1 else f"{behind:,} commits"
            yield Problem(f"source {source.name}", f"{source.top} is {commits} behind its origin", remedy)
            return
    # A clone writes packed-refs, and each fetch writes FETCH_HEAD.
    folder = repository.shared_git_folder(source.top)
    marks = [os.path.join(folder, name) for name in ("FETCH_HEAD", "packed-refs")]
    fetched = max((os.path.getmtime(mark) for mark in marks if os.path.exists(mark)), default=time.time())
    if (days := int((time.time() - fetched) / _DAY)) > _DAYS_UNTIL_STALE:
        message = f"{source.top} is a clone that was last fetched {days:,} days ago, so it may be stale"
        yield Problem(f"source {source.name}", message, remedy)
