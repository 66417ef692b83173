"""Finds the words after which a secret may stand, so that the slow patterns are tried only there."""

import re
from collections.abc import Iterable

Positions = dict[str, list[int]]
"""For each cue that a text has, where it starts."""

# `re` skips quickly to one letter, but not to one of several. So the cues that share a letter are
# looked for together. These letters are in most cues, and in little other text.
_SHARED_LETTERS = "kpcugbfs"


class Cues:
    def __init__(self, words: Iterable[str]) -> None:
        """`words` are in lower case, and are found in any case, also inside a longer word."""
        by_letter: dict[str, list[tuple[str, int]]] = {}
        for word in words:
            letter = next((letter for letter in _SHARED_LETTERS if letter in word), word[0])
            by_letter.setdefault(letter, []).append((word, word.index(letter)))
        self._groups = [(letter, _pattern(letter, cues), cues) for letter, cues in by_letter.items()]

    def positions_in(self, text: str) -> Positions:
        lowered = text.replace("İ", "I").lower()  # the one letter that would grow, and shift the offsets
        positions: Positions = {}
        for letter, pattern, cues in self._groups:
            for found in pattern.finditer(lowered) if letter in lowered else ():
                for word, offset in cues:
                    if lowered.startswith(word, start := found.start() - offset):
                        positions.setdefault(word, []).append(start)
        return positions


def _pattern(letter: str, cues: list[tuple[str, int]]) -> re.Pattern[str]:
    """Matches `letter` where it is part of a cue: `k(?=en(?<=token))`."""
    endings = (f"{re.escape(word[offset + 1 :])}(?<={re.escape(word)})" for word, offset in cues)
    return re.compile(f"{re.escape(letter)}(?={'|'.join(endings)})")
