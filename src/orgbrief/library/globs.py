"""Globs as people write them for Cursor, Copilot and Claude Code. They match as in `.gitignore`."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from orgbrief.pages.spelling import folded

_MOST_EXPANSIONS = 200
_LONGEST = 500
# Matching backtracks at each wildcard, so a glob with dozens of them could run for hours.
_MOST_WILDCARDS = 8
_GLOB = re.compile(r"(?:\{[^}\n]*\}?|[^,;{\n])+")
_SPACE_BETWEEN_GLOBS = re.compile(r"(?<=\w)\s+(?=\*)")
_ALTERNATIVES = re.compile(r"[@+]?\(([^()|]*(?:\|[^()|]*)+)\)")
_WINDOWS_SEPARATOR = re.compile(r"\\(?![\[\]])")
_STARS_BEFORE_SUFFIX = re.compile(r"(?<![^/])\*\*(?=[^/*])")
_NOT_LITERAL = re.compile(r"\[[^\]]*\]|[*?/\\\[\]]")


class GlobError(ValueError):
    """The glob cannot match any file."""


def split_globs(value: str) -> list[str]:
    """Cursor and Copilot take several globs in one value."""
    pieces = _GLOB.findall(_SPACE_BETWEEN_GLOBS.sub(",", value))
    return [glob for piece in pieces if (glob := piece.strip().strip("\"'`"))]


def patterns_of(glob: str) -> list[str]:
    """The lines of a `.gitignore` that mean the same. Raises GlobError."""
    import bracex

    negation = "!" if glob.startswith("!") else ""
    plain = _WINDOWS_SEPARATOR.sub("/", folded(glob.removeprefix("!")))
    _check(plain)
    plain = _ALTERNATIVES.sub(lambda found: f"{{{found[1].replace('|', ',')}}}", plain)
    plain = _STARS_BEFORE_SUFFIX.sub("**/*", re.sub(r",\s+", ",", plain))
    plain = re.sub(r"\{([^{},.]+)\}", r"\1", re.sub(r"^\./", "/", plain))
    try:
        patterns = bracex.expand(plain, keep_escapes=True, limit=_MOST_EXPANSIONS)
    except bracex.ExpansionLimitException:
        raise GlobError(f"its braces make more than {_MOST_EXPANSIONS} globs") from None
    # In app/[id]/page.tsx the brackets are the folder's own.
    patterns += [re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", pattern) for pattern in patterns if "[" in pattern]
    try:
        _compiled(tuple(patterns))
    except (ValueError, re.error):
        raise GlobError("it is not a glob") from None
    return [negation + pattern for pattern in patterns]


def matches(patterns: Iterable[str], path: str) -> bool:
    """`path` is relative, with forward slashes. Letter case does not count."""
    return _compiled(tuple(patterns))(folded(path))


def literal_part(pattern: str) -> str:
    """Text that every path which matches the pattern must hold."""
    return max(_NOT_LITERAL.split(pattern), key=len)


def _check(glob: str) -> None:
    if len(glob) > _LONGEST or len(re.findall(r"\*+", glob)) > _MOST_WILDCARDS:
        raise GlobError(f"it has more than {_LONGEST} characters or {_MOST_WILDCARDS} wildcards")
    for opening, closing in ("{}", "[]"):
        if glob.count(opening) != glob.count(closing):
            raise GlobError(f"its {opening} and {closing} do not pair up")
    if ".." in glob.split("/") or re.match(r"~/|[a-z]:/|\w+://", glob):
        raise GlobError("it leads out of the project; start from the project's root")
    if glob.startswith("^") or glob.endswith("$") or ".*/." in glob:
        raise GlobError("it is a regular expression; write a glob, such as **/*.ts")
    if re.search(r"[!?*]\(", glob):
        raise GlobError("!(…), ?(…) and *(…) are not read; use braces, or a second glob that starts with !")
    if " " in glob and not re.search(r"[*/]|\.\w", glob):
        raise GlobError("it names no file; write a glob, such as **/*.ts")
    if not glob.strip("./") or glob.startswith("#"):
        raise GlobError("it names no file; ** stands for all of them")


@lru_cache(maxsize=1024)
def _compiled(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # it is slow to load, and most handbooks declare no glob

    return GitIgnoreSpec.from_lines(patterns).match_file
