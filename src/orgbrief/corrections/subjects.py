"""Tells whether a correction and a page's text speak of the same thing, by the rare words that they share."""

import re
from collections.abc import Callable

# From U+2E80 on come the scripts without spaces, which count in runs of three characters.
# Such wide ranges are slow to compile, so that waits until there is a correction.
_WORD = r"[^\W_\u2e80-\U0010ffff]{3,}"
_THREE_CHARACTERS = r"(?=([^\W\0-\u2e7f]{3}))"
_CODE = re.compile(r"`[^`\n]+`")
_CAPITAL_IN_A_SENTENCE = re.compile(r"(?<=[\w,;] )[A-Z]\w+")
_LEAST_ORDINARY_WORDS = 3
_STEM_CHARACTERS = 5


def shared_subject(text: str, is_rare: Callable[[str], bool]) -> Callable[[str], bool]:
    """A test for other texts. One rare name in common is enough; of other rare words it takes several."""
    words, names = _words(text), _names(text)

    def is_about(other: str) -> bool:
        shared = words & _words(other)
        if any(map(is_rare, shared & (names | _names(other)))):
            return True
        return len(shared) >= _LEAST_ORDINARY_WORDS and sum(map(is_rare, shared)) >= _LEAST_ORDINARY_WORDS

    return is_about


def has_common_ground(correction: str, passage: str, is_rare: Callable[[str], bool]) -> bool:
    """For hints: one rare word in common, or half of the correction's, whatever their endings."""
    ours, theirs = ({word[:_STEM_CHARACTERS] for word in _words(text)} for text in (correction, passage))
    shared = ours & theirs
    return 2 * len(shared) >= len(ours) or any(map(is_rare, shared))


def _words(text: str) -> set[str]:
    return {*re.findall(_WORD, text.lower()), *re.findall(_THREE_CHARACTERS, text)}


def _names(text: str) -> set[str]:
    """The words that are written as names are: as code, with a capital inside a sentence, or with a digit."""
    marked = _words(" ".join([*_CODE.findall(text), *_CAPITAL_IN_A_SENTENCE.findall(text)]))
    return marked | {word for word in _words(text) if not word.isalpha() and not word.isdecimal()}
