"""Tells what a file really is from its first bytes, so that a suffix that lies can be named."""

_SIGNATURES = {
    b"%pdf-": "a PDF",
    b"pk\x03\x04": "a zip archive, as Office files are",
    b"\xd0\xcf\x11\xe0": "an old Office file (.doc), or one that is encrypted",
    b"{\\rtf": "an RTF document",
    b"\x89png": "an image",
    b"\xff\xd8\xff": "an image",
    b"gif8": "an image",
    b"<!doctype html": "an HTML page",
    b"<html": "an HTML page",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}


def what_it_is(data: bytes) -> str:
    """Such as "a PDF"; "" if the bytes do not say."""
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), "")


def why_not(expected: str, data: bytes) -> str:
    """The cause to give for a file that is not the `expected` kind, such as "a PDF"."""
    if not data:
        return "it is empty"
    kind = what_it_is(data)
    return f"despite its name it is {kind}" if kind else f"despite its name it is not {expected}"
