"""What 0.1.0 served of a page. The notes that it stored are keyed by that text, and may quote it."""

import re

from orgbrief.pages.earlier_mask import masked_as_in_0_1_0
from orgbrief.pages.page import EarlierText
from orgbrief.runtime.digest import content_hash, digest

# Long words and numbers, or three characters of a script without spaces.
_TELLING_WORD = re.compile(r"[^\W_\u2e80-\U0010ffff]{5,}|\d[\d,.]+\d|[\u3040-\ud7af]{3}")


def earlier_text(raw: str, served: str) -> EarlierText | None:
    """None where the notes of 0.1.0 have the hash of today's text."""
    then = masked_as_in_0_1_0(raw)
    if then == served:
        return None
    served_lines = set(served.split("\n"))
    changed = "\n".join(line for line in then.split("\n") if line not in served_lines)
    kept = served.casefold()
    removed = _telling_words(changed)
    # Looking for a few words is quicker than splitting the page, and for many it is not.
    removed = (
        {word for word in removed if word not in kept}
        if len(removed) < 200
        else removed - _telling_words(kept)
    )
    return EarlierText(content_hash(then), frozenset(digest(word.encode()) for word in removed))


def quotes_removed_text(line: str, earlier: EarlierText) -> bool:
    """Whether a line of notes has a word that the page holds only in a comment or a secret."""
    return any(digest(word.encode()) in earlier.removed_words for word in _telling_words(line))


def _telling_words(text: str) -> set[str]:
    folded = text.casefold()
    # Where no spaces mark the words, the three characters may start anywhere.
    texts = (
        [folded]
        if folded.isascii()
        else [re.sub(rf"(?<![\u3040-\ud7af])[\u3040-\ud7af]{{{n}}}", "", folded) for n in range(3)]
    )
    return {word for each in texts for word in _TELLING_WORD.findall(each)}
