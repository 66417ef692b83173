"""Secrets that are known by their place in an HTTP header, a command or a set phrase."""

import re
from collections.abc import Callable, Iterator

from orgbrief.pages.secrets.cues import Positions
from orgbrief.pages.secrets.shapes import Span
from orgbrief.pages.secrets.values import is_no_word, is_password, is_token

_WORD = r"""["']?([^\s"'`]+)"""
_TOKEN = r"([\w.~+/=%\\-]{12,})"
_OPTIONS = r"[^\n]{0,300}?(?<= )"
_USER_AND_PASSWORD = r"""s?\**:\** +`?[\w.@-]+`? ?/ ?`?([^\s`]+)"""
_PLAIN_WORDS = r"((?:[a-z]+ ){3,7}[a-z]+)[ \t]*(?:\n|\Z)"
_DIGITS = r"\**(?::|=| is)\** *`?(\d{4,10})(?![\w-]|[.,]\d| \w)"
_SMALL_WORDS = frozenset(
    {"a", "an", "the", "of", "in", "to", "for", "or", "and", "at", "your", "is", "from", "with"}
)


def _is_odd_password(value: str) -> bool:
    return is_no_word(value) and is_password(value, may_be_code=True)


def _is_no_sentence(words: str) -> bool:
    return _SMALL_WORDS.isdisjoint(words.split()) and is_password(words)


def _is_no_sequence(digits: str) -> bool:
    return digits not in "01234567890" and len(set(digits)) > 1


# Each phrase by its first word, with what follows that word and the test of its value.
PHRASE_CUES: dict[str, tuple[str, Callable[[str], bool]]] = {
    "bearer ": (rf" *{_TOKEN}", is_token),
    "authorization": (rf"""["']?[ \t]*[:=,][ \t]*["']?(?:[\w-]+ +(?:token=)?)?{_TOKEN}""", is_token),
    "cookie:": (rf" *(?:[\w.-]+=[^\s;]{{0,11}}; *){{0,20}}[\w.-]+={_TOKEN}", is_token),
    "jdbc:oracle:": (r"\w+:\w+/([^\s@]{1,200})@", is_password),
    "identified ": (r"""(?i:(?:with \w+ )?by) ["']([^"'\n]+)""", is_password),
    "auth=(": (r"""["'][^"'\n]*["'], *["']([^"'\n]+)""", is_password),
    "credential": (_USER_AND_PASSWORD, _is_odd_password),
    "login": (_USER_AND_PASSWORD, _is_odd_password),
    "password": (_USER_AND_PASSWORD, _is_odd_password),
    "sonar.login=": (_TOKEN, is_token),
    "passphrase": (rf"\**:\** +{_PLAIN_WORDS}", _is_no_sentence),
    ":5432:": (r"[\w*-]+:[\w*-]+:(\S{1,200})", is_password),  # a line of .pgpass
    "pin": (rf"(?<=\bPIN)(?: code)?{_DIGITS}", _is_no_sequence),
    **{
        f"{lock} code": (_DIGITS, _is_no_sequence)
        for lock in ("door", "alarm", "gate", "safe", "access", "entry")
    },
    "curl ": (rf"""{_OPTIONS}(?:-u|--user)[ =]?["']?[^\s:"']+:{_WORD}""", is_password),
    "mysql": (rf"{_OPTIONS}-p{_WORD}", is_password),
    "sshpass ": (rf"-p ?{_WORD}", is_password),
    " login ": (rf"{_OPTIONS}-p {_WORD}", is_password),
    "redis-cli ": (rf"{_OPTIONS}-a {_WORD}", is_password),
    "sqlcmd ": (rf"{_OPTIONS}-P ?{_WORD}", is_password),
    "zip ": (rf"{_OPTIONS}-P {_WORD}", is_password),
    "mongo": (rf"\w{{0,9}} {_OPTIONS}-p {_WORD}", _is_odd_password),
    "ldap": (rf"\w{{1,9}} {_OPTIONS}-w {_WORD}", is_password),
    "smbclient ": (rf"{_OPTIONS}-U ?[^\s%]+%{_WORD}", is_password),
    "htpasswd ": (rf"-\w*b\w* (?:[^\s`]+ ){{1,2}}{_WORD}", _is_odd_password),
    "secret set ": (rf"{_OPTIONS}(?:-b|--body)[ =]{_WORD}", is_password),
    "echo ": (rf"(?:-n )?{_WORD}[\"']? *\|{_OPTIONS}--(?:password-stdin|with-token)", is_password),
    "convertto-securestring ": (r"""(?:-String )?["']([^"'\n]+)""", is_password),
}


def secrets_in_phrases(text: str, cues: Positions) -> Iterator[Span]:
    for word in cues.keys() & PHRASE_CUES:
        pattern, is_secret = PHRASE_CUES[word]
        for position in cues[word]:
            if (found := re.compile(pattern).match(text, position + len(word))) and is_secret(found[1]):
                yield found.span(1)
