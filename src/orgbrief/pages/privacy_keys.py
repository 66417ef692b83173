"""Whether a key and its value mark their page as private."""

import re
from functools import lru_cache

from orgbrief.pages import privacy_vocabulary as known
from orgbrief.pages.privacy_vocabulary import means_private
from orgbrief.pages.privacy_words import is_banner, is_private_tag, restricts, telling_words, words_of
from orgbrief.pages.spelling import folded

_LEVEL_KEY_AFFIX = re.compile(r"^(?:data|information|security)(?=.)|label$")
_OPT_OUT_KEY = re.compile(
    r"classified|donot(?:share|distribute)|(?:no|exclude|excludefrom|hidefrom)(?:ai|llms?)"
    r"|(?:ai|llms?|orgbrief)(?:exclude|ignore)"
)
# Keys that say who may read the page, and so withhold it when they say no.
_READER_KEY = re.compile(
    r"(?:is)?public|(?:allow|includein|sharewith)?(?:ai|llms?|orgbrief)(?:access|allowed|visible|readable)?"
)
_REFUSALS = known.NO | {"deny", "never", "ignore", "exclude"}
_UNSET = frozenset({"", "null", "nil", "none", "~"})
_CLAUSE_BREAK = re.compile(r"[,;.!:|/()\[\]{}–—]| -+ | #|--+|\*/")


@lru_cache(maxsize=1024)
def key_name(key: str) -> str:
    """The last part of a nested key, without words that add nothing: `params.isPrivate` is "private"."""
    outer, _, last = key.rpartition(".")
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", last)
    name = "".join(word for word in words_of(spaced) if word not in known.KEY_FILLERS)
    if not name:  # as in `access.level`
        return "".join(words_of(outer.rpartition(".")[2]))
    return name[2:] if name.startswith("is") and means_private(name[2:]) else name


def is_unset(value: str) -> bool:
    return folded(value).strip() in _UNSET


def says_private(key: str, value: str, *, is_header_key: bool) -> bool:
    """In a header, `private:` withholds with any value but a no. Elsewhere it may begin a sentence."""
    name = key_name(key)
    if means_private(name):
        if is_header_key:
            return _answer(value) not in known.NO and not is_unset(_answer(value) or value)
        return _answer(value) in known.YES or restricts(value)
    if name in known.ALSO_SUBJECTS or _OPT_OUT_KEY.fullmatch(name):
        return _answer(value) in known.YES
    if name in ("encrypt", "encrypted", "passwordprotected"):
        return is_header_key and _answer(value) in known.YES
    if _READER_KEY.fullmatch(name) and _answer(value) in _REFUSALS:
        return is_header_key or key.islower()
    if name == "tlp":  # the Traffic Light Protocol, whose other colours allow a whole organisation
        return "red" in words_of(value)
    if name in known.LEVEL_KEYS or _LEVEL_KEY_AFFIX.sub("", name) in known.LEVEL_KEYS:
        return _is_private_level(name, value)
    if name in known.TAG_KEYS or name in ("poststatus", "wpstatus"):
        tags = re.split(r"[,;:/|\[\]]|(?:^| )#", value)
        if name == "tags" and value.islower():
            tags.append(value.rpartition(" ")[2])  # Jekyll parts tags by spaces
        return any(map(is_private_tag, tags))
    if name == "title" and any(map(is_private_tag, value.split(" #")[1:])):
        return True
    return name in known.CAPTION_KEYS and is_banner(value)


def _answer(value: str) -> str:
    """The first clause, so that "Yes, until June" is a yes."""
    return " ".join(next(filter(None, map(words_of, _CLAUSE_BREAK.split(value))), ()))


def _is_private_level(name: str, value: str) -> bool:
    if name in ("privacy", "confidentiality", "sensitivity") and _answer(value) in known.YES | {"high"}:
        return True
    levels = [
        [word for word in telling_words(clause) if word != "official"]
        for clause in _CLAUSE_BREAK.split(value)
    ]
    return any(map(_names_a_private_level, filter(None, levels)))


def _names_a_private_level(words: list[str]) -> bool:
    """Such as "restricted" or "team private", but not "private sector"."""
    is_qualified = len(words) == 2 and means_private(words[1]) and words[0] not in known.DENIALS
    return (
        is_qualified
        or words == ["only", "me"]
        or all(means_private(word) or word in known.LEVELS for word in words)
    )
