"""Compares words however they were typed."""

from unicodedata import normalize


def folded(text: str) -> str:
    """The same in any letter case, and in the full-width letters of East Asian keyboards."""
    return normalize("NFKC", text).casefold()


def header_key(spelled: str) -> str:
    return folded(spelled).strip().replace("-", "_")
