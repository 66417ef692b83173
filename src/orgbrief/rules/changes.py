"""Asks git which files a change touches, and what it adds to each."""

import os

from orgbrief.errors import OrgbriefError
from orgbrief.runtime.git import GitError, run_git

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--ignore-submodules")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_BYTES_READ = 16_000
_LARGEST_DIFFED_BYTES = 1_000_000


class Change:
    """The working tree since it left `ref`, with its new files; or, for `A..B`, the commits between."""

    def __init__(self, root: str, ref: str) -> None:
        self._root = root
        try:
            run_git(["rev-parse", "--git-dir"], root)
        except GitError as error:
            raise OrgbriefError(f"a diff needs a git repository, and in {root}: {error}") from None
        self._commits = self._commits_of(ref)
        listed = [*_UNTRACKED] if self._commits else [*_UNTRACKED, "--cached"]
        self._new = set(_names(run_git(listed, root))) if len(self._commits) < 2 else set()
        changed = _names(self._diff("--name-only", "-z")) if self._commits else []
        self.paths = sorted({*changed, *self._new})
        """From the repository's root. Deleted files are among them."""

    def added_text(self, path: str) -> str:
        file = os.path.join(self._root, path)
        if path in self._new or (os.path.isfile(file) and os.path.getsize(file) > _LARGEST_DIFFED_BYTES):
            return opening_of_file(file)
        hunks = self._diff("--unified=0", path=path).partition("\n@@")[2]
        return "\n".join(line[1:] for line in hunks.split("\n") if line.startswith("+"))

    def _diff(self, *options: str, path: str = "") -> str:
        paths = [f":(literal){path}"] if path else []
        return run_git([*_DIFF, *options, *self._commits, "--", *paths], self._root)

    def _commits_of(self, ref: str) -> list[str]:
        """As ids, so that no ref is ever read as an option or a path. None before the first commit."""
        start, dots, end = ref.replace("...", "..").partition("..")
        if not dots and start in ("", "HEAD") and not self._id_of("HEAD"):
            return []
        ids = []
        for name in (start or "HEAD", end or "HEAD"):
            if not (found := self._id_of(name)):
                is_file = os.path.exists(os.path.join(self._root, name))
                remedy = "name files before --diff" if is_file else "in CI, fetch it first"
                raise OrgbriefError(f"{name[:200]!r} is no branch, tag or commit here; {remedy}")
            ids.append(found)
        try:
            base = run_git(["merge-base", *ids], self._root).strip()
        except GitError:
            base = ids[0]  # a shallow clone may not reach back to where they parted
        return [base, ids[1]] if dots else [base]

    def _id_of(self, name: str) -> str:
        if name.startswith("-") or not name.isprintable():
            return ""
        try:
            return run_git(["rev-parse", "--verify", "--quiet", f"{name}^{{commit}}"], self._root).strip()
        except GitError:
            return ""


def files_under(folder: str) -> list[str]:
    """Those that git does not ignore."""
    try:
        names = _names(run_git([*_UNTRACKED, "--cached"], folder))
    except GitError:
        raise OrgbriefError(f"{folder} is a folder outside git; name its files") from None
    return [os.path.join(folder, name) for name in names]


def opening_of_file(file: str) -> str:
    """Empty for a file that is yet to be written, and for a link, which may lead anywhere."""
    if not os.path.isfile(file) or os.path.islink(file):
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as text:
        return text.read(_BYTES_READ)


def _names(listed: str) -> list[str]:
    return [name for name in listed.split("\0") if name]
