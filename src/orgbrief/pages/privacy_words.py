"""The words in which people say that a page is not for everyone."""

import re
from functools import lru_cache

from orgbrief.pages.spelling import folded, is_spelling_of

_PRIVATE = (
    *("private", "confidential", "privé", "prive", "privado", "privada", "vertraulich", "vertrouwelijk"),
    *("konfidensiell", "fortrolig", "非公開", "機密", "極秘", "机密", "私密", "保密", "비공개"),
)
# These are also what pages are about, so they count only as a flag or as the name of a level.
_ALSO_SUBJECTS = frozenset({"secret", "sensitive", "restricted", "withheld"})
_LEVELS = _ALSO_SUBJECTS | {"hidden", "personal", "classified"}
_LEVEL_KEY = re.compile(
    r"(?:data|information|security)?"
    r"(?:visibility|access|privacy|classification|sensitivity|confidentiality|security|shar(?:e|ing)|audience"
    r"|marking|distribution|permissions?|orgbrief)(?:label)?"
)
_OPT_OUT_KEY = re.compile(
    r"classified|donot(?:share|distribute)|(?:no|exclude|excludefrom|hidefrom)(?:ai|llms?)"
    r"|(?:ai|llms?|orgbrief)(?:exclude|ignore)"
)
_TAG_KEYS = frozenset(
    {"tag", "tags", "filetags", "label", "labels", "category", "categories", "status", "type"}
)
# Keys that say who may read the page, and so withhold it when they say no.
_READER_KEYS = frozenset({"public", "ai", "llm", "llms", "orgbrief"})
_KEY_FILLERS = frozenset(
    {
        "is",
        "x",
        "keep",
        "page",
        "doc",
        "document",
        "note",
        "content",
        "data",
        "information",
        "level",
        "name",
        "value",
    }
)
_BANNER_FILLERS = frozenset(
    {"this", "page", "document", "note", "file", "is", "strictly", "highly", "top", "and", "keep", "streng"}
)
_YES = frozenset(
    {"true", "yes", "y", "t", "on", "1", "x", "ja", "oui", "si", "sí", "はい", "是", "✓", "✔", "✅"}
)
_YES |= {"ture", "tru", "treu", "yse"}
_NO = frozenset({"false", "no", "n", "off", "0", "nei", "nein", "non", "nej", "いいえ", "否"})
_REFUSALS = frozenset({"deny", "never", "ignore", "exclude"})
_UNSET = frozenset({"", "null", "nil", "none", "~"})

_WORD = re.compile(r"[^\W_]+|[✓✔✅~]")
_CLAUSE_BREAK = re.compile(r"[,;.!:|()\[\]{}–—]| -+ | #|--+|\*/")
_BANNER_BREAK = re.compile(r"[.!:|()\[\]–—【】]| -+ ")
_RESTRICTION = re.compile(
    r"\b(?:do not|don't|not for|not to be) (?:\w+ )?(?:shar|distribut|circulat|forward|cop)"
)
_ORDER_NOT_TO_SHARE = re.compile(
    r"(?:[\w ]+ only\W+)?do not (?:share|distribute)(?: this (?:page|document))?\W*"
)
_FOR_A_FEW = re.compile(r"(?:\w+ ){1,3}only\W*")


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


@lru_cache(maxsize=1024)
def key_name(key: str) -> str:
    """The last part of a nested key, without words that add nothing: `params.isPrivate` is "private"."""
    outer, _, last = key.rpartition(".")
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", last)
    words = [word for word in words_of(spaced) if word not in _KEY_FILLERS]
    name = "".join(words)
    if not name:  # as in `access.level`
        return "".join(words_of(outer.rpartition(".")[2]))
    return name[2:] if name.startswith("is") and _means_private(name[2:]) else name


def is_unset(value: str) -> bool:
    return folded(value).strip() in _UNSET


def says_private(key: str, value: str, *, is_header_key: bool) -> bool:
    """In a header, `private:` withholds with any value but a no. Elsewhere it may begin a sentence."""
    name = key_name(key)
    if _means_private(name):
        if is_header_key:
            return _answer(value) not in _NO and not is_unset(_answer(value) or value)
        return _answer(value) in _YES or _restricts(value)
    if name in _ALSO_SUBJECTS or _OPT_OUT_KEY.fullmatch(name):
        return _answer(value) in _YES
    if name in _READER_KEYS and _answer(value) in _NO | _REFUSALS:
        return is_header_key or key.islower()
    if _LEVEL_KEY.fullmatch(name):
        if name in ("privacy", "confidentiality", "sensitivity") and (
            _answer(value) in _YES or _answer(value) == "high"
        ):
            return True
        return any(_names_a_level(clause) for clause in _CLAUSE_BREAK.split(value))
    if name in _TAG_KEYS:
        tags = re.split(r"[,;:/|\[\]]|(?:^| )#", value)
        if name == "tags" and value.islower():
            tags.append(value.rpartition(" ")[2])  # Jekyll parts tags by spaces
        return any(map(_is_private_tag, tags))
    return name in ("title", "subtitle", "subject") and is_banner(value)


def is_banner(line: str) -> bool:
    """Whether the line marks its page, as "Strictly confidential", "#private" or "Pay (confidential)" do."""
    if not line:
        return False
    if all(word.startswith("#") for word in line.split()):
        return any(_is_private_tag(tag) for tag in re.split("[#/]", line))
    if _ORDER_NOT_TO_SHARE.fullmatch(folded(line)):
        return True
    parts = [part for part in _BANNER_BREAK.split(line) if words_of(part)]
    for part in parts[:1] + parts[-1:] if len(parts) < 4 else parts[:1]:
        words = [word for word in words_of(part) if word not in _BANNER_FILLERS]
        is_stamp = part.isupper() and (len(parts) == 1 or words != ["secret"])
        if words and all(_means_private(word) or (is_stamp and word in _ALSO_SUBJECTS) for word in words):
            # "Private: use the north gate" and "Networks (private)" name a subject.
            is_sentence = len(words_of(part)) > 1
            is_stamped_title = (words == ["confidential"] and ":" not in line) or f"{part}] " in line
            if len(parts) == 1 or is_stamp or is_sentence or is_stamped_title or _restricts(line):
                return True
    return False


@lru_cache(maxsize=4096)
def _means_private(word: str) -> bool:
    return any(is_spelling_of(word, private) for private in _PRIVATE[:2]) or word in _PRIVATE


def _answer(value: str) -> str:
    """The first clause, so that "Yes, until June" is a yes."""
    return " ".join(next(filter(None, map(words_of, _CLAUSE_BREAK.split(value))), ()))


def _restricts(text: str) -> bool:
    return bool(_RESTRICTION.search(folded(text)) or _FOR_A_FEW.fullmatch(folded(text).strip()))


def _names_a_level(text: str) -> bool:
    words = [word for word in words_of(text) if word not in _BANNER_FILLERS and word != "official"]
    return bool(words) and all(_means_private(word) or word in _LEVELS for word in words)


def _is_private_tag(tag: str) -> bool:
    words = [word for word in words_of(tag) if word not in _BANNER_FILLERS]
    return bool(words) and (
        all(map(_means_private, words))
        or (words[-1] == "confidential" and "non" not in words and "not" not in words)
    )
