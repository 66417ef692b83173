"""Whether a repository's git source may be fetched and served without asking.

Anyone can commit an org/orgbrief.toml, and git would fetch whatever it names as the signed-in user.
"""

from __future__ import annotations

import os

from orgbrief.runtime import user_folders
from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.files import write_atomically
from orgbrief.runtime.memo import remembered
from orgbrief.sources.copies import Remote
from orgbrief.sources.repository import origin_of, shared_git_folder

_ENCRYPTED = ("https", "ssh")


def is_trusted(remote: Remote) -> bool:
    if os.path.exists(_approval(remote)):
        return True
    origin = origin_of(remote.base)
    if not origin or remote.is_local:
        return bool(origin) and _is_beside(remote, origin)
    subject = (origin, remote.address)
    return remembered(f"owner-{digest_of(*subject)}", subject, lambda: has_same_owner(*subject))


def why_untrusted(remote: Remote) -> str:
    if origin_of(remote.base):
        return "it has another owner than this repository"
    import shutil

    return (
        "this repository has no origin to compare it with" if shutil.which("git") else "git is not installed"
    )


def approve(remote: Remote) -> None:
    """It holds for this address, in this repository and its worktrees."""
    write_atomically(_approval(remote), f"{shared_git_folder(remote.base)}\n{remote.address}\n".encode())


def withdraw(remote: Remote) -> bool:
    """Returns whether there was an approval."""
    try:
        os.unlink(_approval(remote))
    except FileNotFoundError:
        return False
    return True


def has_same_owner(origin: str, address: str) -> bool:
    """The source must lie in the origin's own group, or in one that holds that group."""
    from orgbrief.settings.addresses import parse_address

    ours, theirs = parse_address(origin), parse_address(address)
    if not ours.host or ours.host != theirs.host or theirs.scheme not in (*_ENCRYPTED, ours.scheme):
        return False
    our_parts, their_parts = (each.path.casefold().strip("/").split("/") for each in (ours, theirs))
    # A server resolves `..` and escapes, so with them a path can start under one owner and end under another.
    if any(part.strip(".") == "" or "%" in part or "\\" in part for part in their_parts):
        return False
    owner, our_owner = their_parts[:-1], our_parts[:-1]
    return owner == our_owner or (bool(owner) and owner == our_owner[: len(owner)])


def _is_beside(remote: Remote, origin: str) -> bool:
    """For local folders, the owner is the parent folder."""
    folder = os.path.join(remote.base, origin.removeprefix("file://"))
    is_local = os.path.isabs(origin) or origin.startswith(("file://", "."))
    return is_local and _parent(folder) == _parent(remote.address)


def _parent(repository: str) -> str:
    return os.path.dirname(os.path.realpath(repository).removesuffix(f"{os.sep}.git"))


def _approval(remote: Remote) -> str:
    name = digest_of(shared_git_folder(remote.base), remote.place)
    return os.path.join(user_folders.data_folder(), "trusted", name)
