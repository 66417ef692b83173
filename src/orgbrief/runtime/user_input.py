"""Files and JSON that the user hands to a command."""

import io
import sys

from pydantic import ValidationError

from orgbrief import limits
from orgbrief.errors import OrgbriefError


def read_input(path: str) -> str:
    """The text of a file, a pipe, or stdin for "-"."""
    with open(path, "rb") if path != "-" else sys.stdin.buffer as source:
        data = source.read(limits.INPUT_BYTES + 1)
    if len(data) > limits.INPUT_BYTES:
        raise OrgbriefError(f"{path}: it is larger than the limit of {limits.INPUT_BYTES:,} bytes")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise OrgbriefError(f"{path}: it is not UTF-8 text; save it as UTF-8") from None


def faults_of(error: ValidationError) -> str:
    """The first few, on one line, without the input."""
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, fault["loc"]))[:80], fault["msg"]]))
        for fault in error.errors()[:3]
    )
