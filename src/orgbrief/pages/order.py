"""What counts as a page, and the one order in which pages are read. A warm start imports this."""

SUFFIXES_BY_FORMAT = {
    "markdown": (".md", ".markdown", ".mdx", ".mdc"),
    "erb": (".md.erb", ".markdown.erb"),
    "rst": (".rst",),
    "asciidoc": (".adoc", ".asciidoc"),
    "html": (".html", ".htm", ".xhtml"),
    "docx": (".docx",),
    "pdf": (".pdf",),
    "txt": (".txt",),
}
FORMATS_ON_REQUEST = ("html", "docx", "pdf", "txt")
"""The values of the `formats` setting. Such files have no header in which to mark them private."""
DEFAULT_FORMATS = tuple(name for name in SUFFIXES_BY_FORMAT if name not in FORMATS_ON_REQUEST)
SLOW_FORMATS = ("docx", "pdf")
"""These are converted once, in a process of their own."""
UNSUPPORTED_SUFFIXES = (
    *(".doc", ".odt", ".rtf", ".pages", ".gdoc", ".epub", ".mhtml"),
    *(".ppt", ".pptx", ".odp", ".xls", ".xlsx", ".ods"),
    *(".org", ".textile", ".mediawiki", ".wiki", ".tex", ".ipynb"),
)
"""Documents that no setting reads. They are counted, so that nobody takes them for read."""

_KIND_BY_SUFFIX = {
    **{suffix: name for name, suffixes in SUFFIXES_BY_FORMAT.items() for suffix in suffixes},
    **{suffix: suffix[1:] for suffix in UNSUPPORTED_SUFFIXES},
}
DOCUMENT_SUFFIXES = tuple(_KIND_BY_SUFFIX)
PAGE_SUFFIXES = tuple(suffix for name in DEFAULT_FORMATS for suffix in SUFFIXES_BY_FORMAT[name])

CANONICAL_FILES = (
    "organization-profile.md",
    "technology-stack.md",
    "security-compliance.md",
    "architecture-decisions.md",
    "business-priorities.md",
)
FREE_CONTEXT = "free-context.md"
PROFILE_FILES = (*CANONICAL_FILES, FREE_CONTEXT)


def page_suffixes(requested: tuple[str, ...]) -> tuple[str, ...]:
    """How the names of a source's pages end, given its `formats` setting."""
    return PAGE_SUFFIXES + tuple(suffix for name in requested for suffix in SUFFIXES_BY_FORMAT[name])


def kind_of(path: str) -> str:
    """The file's format, such as "rst"; for an unsupported document, such as "odt", its suffix; else ""."""
    return _KIND_BY_SUFFIX.get(_suffix_of(path), "")


def is_page_name(name: str) -> bool:
    return name.lower().endswith(PAGE_SUFFIXES)


def without_suffix(path: str) -> str:
    suffix = _suffix_of(path)
    if _KIND_BY_SUFFIX.get(suffix) not in SUFFIXES_BY_FORMAT:
        return path
    stem = path[: -len(suffix)]
    # A template is also named for what it becomes: dns.html.md.erb.
    return stem.removesuffix(".html") if suffix.endswith(".erb") else stem


def _suffix_of(path: str) -> str:
    stem, dot, ending = path.lower().rpartition(".")
    if ending == "erb":
        return f".{stem.rpartition('.')[2]}.erb"
    return dot + ending


def folders_above(path: str) -> list[str]:
    """`a/` and `a/b/` for `a/b/c.md`, and also for `a/b/`."""
    return [path[: end + 1] for end, mark in enumerate(path) if mark == "/"]


def is_index(path: str) -> bool:
    """Whether the page stands for its folder."""
    return without_suffix(path.rpartition("/")[2]).lower() in ("index", "_index", "readme")


def reading_order(path: str) -> tuple[int, list[str], bool, str, str]:
    """Sort key: the canonical files, other pages folder by folder with the index first, the free context."""
    folded = path.casefold()
    if folded in CANONICAL_FILES:
        rank = CANONICAL_FILES.index(folded)
    else:
        rank = len(CANONICAL_FILES) + (1 if folded == FREE_CONTEXT else 0)
    folder, _, name = path.rpartition("/")
    # The exact spelling keeps folders that differ only in case apart.
    parts = [f"{part.casefold()}\0{part}" for part in folder.split("/")]
    return rank, parts, not is_index(name), without_suffix(name).casefold(), name
