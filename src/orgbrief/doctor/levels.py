"""One line of `doctor`'s report."""

from typing import NamedTuple

OK, NOTE, FAULT = "ok", "note", "FAULT"


class Check(NamedTuple):
    level: str
    topic: str
    message: str
    remedy: str = ""
