"""Whether words that stand by themselves, such as a stamp, a tag or a title, mark their page as private."""

import re

from orgbrief.pages.privacy_vocabulary import (
    ALSO_SUBJECTS,
    BANNER_FILLERS,
    CONFIDENTIAL,
    DENIALS,
    means_private,
)
from orgbrief.pages.spelling import folded

_WORD = re.compile(r"[^\W_]+|[✓✔✅~]")
_BREAK = re.compile(r"[.!:|()\[\]–—【】]| -+ ")
_BREAK_IN_CAPITALS = re.compile(rf"{_BREAK.pattern}|[,/]")
_RESTRICTION = re.compile(
    r"\b(?:do not|don't|not for|not to be) (?:\w+ )?(?:shar|distribut|circulat|forward|cop)"
    r"|^(?:\w+ ){1,3}only\W*$"
)
_SET_PHRASE = re.compile(
    r"\W*(?:[\w ]+ only\W+|(?:private|confidential)\W+)?(?:please )?(?:do not|don'?t|not for) "
    r"(?:share|distribut(?:e|ion)|circulat(?:e|ion))"
    r"(?: this (?:page|document))?(?: with (?:ai|llms?)\b.*)?\W*"
    r"|(?:not for (?:ai|llms?)(?: assistants| tools| agents| use)?|for your eyes only|tlp: ?red"
    r"|official\W+sensitive|(?:\w+[ -]){1,2}in[ -]confidence)\W*"
)
# "This process is confidential" is about something else, and "This page is private by default" may be too.
_SENTENCE_ABOUT_THE_PAGE = re.compile(
    r"(?:^|[.:!] |^the \w+ (?:of|in|on) )(?:this|these) (?:page|doc|document|file|memo|notes?|minutes) "
    r"(?:is|are|contains?) (?:(?:\w+ly|\w+ and) )?(?:private|confidential)(?: information| material| data)?"
    r"(?: ?[.,;:!–—(-]|$| (?:and|to|about|that|which|intended|of)\b)"
)
_OPT_OUT_TAG = re.compile(r"donot(?:share|distribute)|no(?:ai|llms?)")
_SPACED_LETTERS = re.compile(r"(?:\w ){5,}\w")
_LONGEST_STAMP = 40
_NO_NAMES = DENIALS | {"or", "vs", "is", "stay"}


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def telling_words(text: str) -> list[str]:
    return [word for word in words_of(text) if word not in BANNER_FILLERS]


def is_banner(line: str) -> bool:
    """Whether the line marks its page, as "Strictly confidential", "#private" or "Pay (confidential)" do."""
    if not line or line.endswith("?"):
        return False
    if all(word.startswith("#") for word in line.split()):
        return any(is_private_tag(tag) for tag in re.split("[#/]", line))
    if _SET_PHRASE.fullmatch(folded(line)) or _SENTENCE_ABOUT_THE_PAGE.search(folded(line)):
        return True
    if _SPACED_LETTERS.fullmatch(line):
        line = line.replace(" ", "")
    parts = [
        part for part in (_BREAK_IN_CAPITALS if line.isupper() else _BREAK).split(line) if _WORD.search(part)
    ]
    if any(part.strip().lower() == "public" for part in parts):
        return False  # it lists the levels
    candidates = parts[:1] + parts[-1:] if len(parts) < 4 else parts[:1]
    if len(line) <= _LONGEST_STAMP:
        candidates += filter(str.isupper, parts)
    return any(_marks_the_page(part, line, len(parts)) for part in set(candidates))


def is_stamp(line: str) -> bool:
    """Such as "Acme Confidential" or "CONFIDENTIAL INFORMATION", which in a title would be subjects."""
    *name, last = words_of(line) or [""]
    if last in ("information", "material"):
        return line.isupper() and len(name) == 1 and name[0] in CONFIDENTIAL
    if last not in CONFIDENTIAL or len(name) > 3 or re.search("[:,|/?]", line):
        return False
    is_capitalised = all(word[0].isupper() for word in line.split()[:-1])
    return is_capitalised and _NO_NAMES.isdisjoint(name) and not line.lower().startswith("keep")


def is_private_tag(tag: str) -> bool:
    words = telling_words(tag)
    return bool(words) and (
        all(map(means_private, words))
        or (words[-1] == "confidential" and DENIALS.isdisjoint(words))
        or bool(_OPT_OUT_TAG.fullmatch("".join(words)))
    )


def restricts(text: str) -> bool:
    """Whether it limits who may read, as "HR only" and "do not forward" do."""
    return bool(_RESTRICTION.search(folded(text).strip()))


def _marks_the_page(part: str, line: str, part_count: int) -> bool:
    words = telling_words(part)
    is_shouted = part.isupper() and (part_count == 1 or words != ["secret"])
    if not words or not all(means_private(word) or (is_shouted and word in ALSO_SUBJECTS) for word in words):
        return False
    # "Private: use the north gate" and "Networks (private)" name a subject.
    is_sentence = len(words_of(part)) > 1
    is_in_brackets = f"{part}] " in line or f"{part}】" in line
    is_added_to_a_title = is_in_brackets or (CONFIDENTIAL.issuperset(words) and ":" not in line)
    return part_count == 1 or is_shouted or is_sentence or is_added_to_a_title or restricts(line)
