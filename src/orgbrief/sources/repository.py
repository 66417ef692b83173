"""Facts about the git checkout that a folder is in. A warm start gets them without running git."""

from __future__ import annotations

import os

from orgbrief import limits
from orgbrief.pages.order import folders_above
from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.memo import remembered


def repository_root(folder: str) -> str:
    """The checkout that `folder` is in, or `folder` itself where there is none."""
    above = folder = os.path.abspath(folder)
    while not os.path.lexists(os.path.join(above, ".git")):
        above, child = os.path.split(above)
        if not child:
            return folder
    # A home folder under version control is not the repository of every project in it.
    return folder if is_home(above) else above


def is_home(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~"))


def is_bare(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def git_folder(root: str) -> str:
    """In a worktree or a submodule, `.git` is a file that names it."""
    folder = os.path.join(root, ".git")
    pointer = git_text(folder)
    return os.path.join(root, pointer[7:].strip()) if pointer.startswith("gitdir:") else folder


def shared_git_folder(root: str) -> str:
    """The same for a repository and all its worktrees."""
    folder = git_folder(root)
    return os.path.realpath(os.path.join(folder, git_text(os.path.join(folder, "commondir")).strip()))


def origin_of(root: str) -> str:
    """The address that the checkout was cloned from, without any password; empty if it has none."""
    config = os.path.join(shared_git_folder(root), "config")

    def ask_git() -> str | None:
        from orgbrief.settings.addresses import parse_address

        origin = _git_says(root, "config", "--file", config, "remote.origin.url")
        try:
            return origin and parse_address(origin).public
        except ValueError:
            return ""

    return remembered(f"origin-{digest_of(config)}", digest_of(git_text(config)), ask_git) or ""


def without_ending(address: str) -> str:
    """A repository's address is the same with or without `.git` or a slash at its end."""
    return address.rstrip("/").removesuffix(".git")


def exclude_files(root: str) -> list[str]:
    """The ignore files that git reads for a checkout besides its `.gitignore`s, the weakest first."""
    folder = shared_git_folder(root)
    users = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    configs = [os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")]
    configs += [os.path.join(users, "config"), os.path.join(folder, "config"), "/etc/gitconfig"]
    text = "".join(map(git_text, configs)).lower()
    chosen = None
    if "excludesfile" in text or "[include" in text:
        chosen = remembered(
            f"excludes-{digest_of(root)}",
            digest_of(text),
            lambda: _git_says(root, "config", "--path", "core.excludesFile"),
        )
    default = os.path.join(users, "ignore")
    return [os.path.join(root, chosen) if chosen else default, os.path.join(folder, "info", "exclude")]


def tracked_although_ignored(root: str, rules: str) -> set[str]:
    """Committed files that match an ignore line, which git does not ignore, and their folders."""
    try:
        status = os.stat(os.path.join(git_folder(root), "index"))
    except OSError:
        return set()

    def ask_git() -> set[str] | None:
        listed = _git_says(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        if listed is None:
            return None
        files = set(filter(None, listed.split("\0")))
        return files | {folder for path in files for folder in folders_above(path)}

    index = status.st_size, status.st_mtime_ns
    return remembered(f"tracked-{digest_of(root, rules)}", index, ask_git) or set()


def empty_submodules(root: str) -> list[str]:
    """The folders of submodules that were never checked out."""
    lines = (line.partition("=") for line in git_text(os.path.join(root, ".gitmodules")).splitlines())
    folders = [os.path.join(root, value.strip(' \t"')) for key, _, value in lines if key.strip() == "path"]
    return [
        os.path.normpath(folder) for folder in folders if os.path.isdir(folder) and not os.listdir(folder)
    ]


def git_text(path: str) -> str:
    """One of git's own files, which may be in any encoding; empty if it is not there."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(limits.PAGE_BYTES).decode(errors="replace").removeprefix("\ufeff")
    except OSError:
        return ""  # git passes over it too


def _git_says(root: str, *arguments: str) -> str | None:
    """None where git could not be asked, which must not be remembered as its answer."""
    from orgbrief.runtime.git import GitError, GitUnavailableError, run_git

    try:
        return run_git(arguments, root).rstrip("\n")
    except GitUnavailableError:
        return None
    except GitError:
        return ""
