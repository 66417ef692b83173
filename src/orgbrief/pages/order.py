"""What counts as a page, and the one order in which pages are read."""

PAGE_SUFFIXES = (".md", ".markdown", ".mdx")
CANONICAL_FILES = (
    "organization-profile.md",
    "technology-stack.md",
    "security-compliance.md",
    "architecture-decisions.md",
    "business-priorities.md",
)
FREE_CONTEXT = "free-context.md"
PROFILE_FILES = (*CANONICAL_FILES, FREE_CONTEXT)


def is_page_name(name: str) -> bool:
    return name.lower().endswith(PAGE_SUFFIXES)


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if is_page_name(path) else path


def is_index(path: str) -> bool:
    """Whether the page stands for its folder."""
    return without_suffix(path.rpartition("/")[2]).lower() in ("index", "_index", "readme")


def reading_order(path: str) -> tuple[int, list[str], bool, str, str]:
    """Sort key: the canonical files, other pages folder by folder with the index first, the free context."""
    folded = path.casefold()
    if folded in CANONICAL_FILES:
        rank = CANONICAL_FILES.index(folded)
    else:
        rank = len(CANONICAL_FILES) + (folded == FREE_CONTEXT)
    folder, _, name = path.rpartition("/")
    # The exact spelling keeps folders that differ only in case apart.
    parts = [f"{part.casefold()}\0{part}" for part in folder.split("/")]
    return rank, parts, not is_index(name), without_suffix(name).casefold(), name
