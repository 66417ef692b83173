"""Secrets that are known by their place in an HTTP header or a command."""

import re
from collections.abc import Iterator

from orgbrief.pages.secrets.cues import Positions
from orgbrief.pages.secrets.shapes import Span
from orgbrief.pages.secrets.values import is_password, is_token

_WORD = r"""["']?([^\s"'`]+)"""
_TOKEN = r"([\w.~+/=%\\-]{12,})"
_OPTIONS = r"[^\n]{0,300}?(?<= )"
# Each phrase by its first word, with what follows that word and the test of its value.
_PHRASES = {
    "bearer ": (rf" *{_TOKEN}", is_token),
    "authorization": (rf"""["']?[ \t]*[:=,][ \t]*["']?(?:[\w-]+ +(?:token=)?)?{_TOKEN}""", is_token),
    "cookie:": (rf" *(?:[\w.-]+=[^\s;]{{0,11}}; *){{0,20}}[\w.-]+={_TOKEN}", is_token),
    "jdbc:oracle:": (r"\w+:\w+/([^\s@]{1,200})@", is_password),
    "identified ": (r"""(?i:(?:with \w+ )?by) ["']([^"'\n]+)""", is_password),
}
_COMMANDS = {
    "curl ": (rf"""{_OPTIONS}(?:-u|--user)[ =]?["']?[^\s:"']+:{_WORD}""", is_password),
    "mysql": (rf"{_OPTIONS}-p{_WORD}", is_password),
    "sshpass ": (rf"-p ?{_WORD}", is_password),
    " login ": (rf"{_OPTIONS}-p {_WORD}", is_password),
    "redis-cli ": (rf"{_OPTIONS}-a {_WORD}", is_password),
    "convertto-securestring ": (r"""(?:-String )?["']([^"'\n]+)""", is_password),
}
_OPTION = re.compile(r" --?\w")
PHRASE_CUES = _PHRASES | _COMMANDS


def secrets_in_phrases(text: str, cues: Positions) -> Iterator[Span]:
    for word in cues.keys() & PHRASE_CUES:
        pattern, is_secret = PHRASE_CUES[word]
        if word in _COMMANDS and not _OPTION.search(text):
            continue
        for position in cues[word]:
            if (found := re.compile(pattern).match(text, position + len(word))) and is_secret(found[1]):
                yield found.span(1)
