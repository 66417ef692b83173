"""Turns what a document says of itself beside its text into marks for the gate."""

import re
from collections.abc import Iterator

from orgbrief.pages.formats.document import Document
from orgbrief.pages.marks import Mark, marks_at_top
from orgbrief.pages.privacy_words import is_banner, words_of

_LABEL_KEY = re.compile(r"msip_label_.*_name|.*(?:sensitivity|classification).*", re.IGNORECASE)
_LABEL_PARTS = re.compile(r"[\\/]")
_MARGIN_PARTS = re.compile(r"\s{2,}|[\t|•·©]")
_CLAIM = re.compile(
    r"\bthis \w+ (?:\w+ ){0,4}(?:is|are|contains?) (?:[\w,]+ ){0,3}confidential", re.IGNORECASE
)
_DENIALS = frozenset({"not", "non", "no", "nicht"})
_MOST_WORDS_IN_A_MARGIN = 12
_MOST_WORDS_IN_A_STAMP = 4
_BLOCKS_AT_THE_TOP = 3


def marks_of(document: Document) -> Iterator[Mark]:
    for key, value in document.unseen_properties:
        yield Mark(key, value, in_header=True)
        if _LABEL_KEY.fullmatch(key):
            yield from (Mark("sensitivity", part) for part in _LABEL_PARTS.split(value))
            yield from _stamps(words_of(value))
        elif key.lower() in ("keywords", "description"):
            yield Mark("tags" if key.lower() == "keywords" else "subject", value)

    # A page header often repeats the title, and "Handling confidential data" is a subject.
    titles = [field.heading for field in document.fields] + [value for _, value in document.properties]
    subjects = {title.casefold() for title in titles if _stamps(words_of(title))}
    for margin in document.margins:
        for part in _MARGIN_PARTS.split(margin):
            yield from marks_at_top(part)
        words = words_of(margin)
        is_subject = any(subject in margin.casefold() for subject in subjects)
        if not is_subject and (len(words) <= _MOST_WORDS_IN_A_MARGIN or _CLAIM.search(margin)):
            yield from _stamps(words)


def stamps_at_top(document: Document) -> Iterator[Mark]:
    """A first line such as "Acme Confidential", where a format has no header to say so in."""
    blocks = [block for field in document.fields[:2] for block in field.blocks[:_BLOCKS_AT_THE_TOP]]
    for block in blocks[:_BLOCKS_AT_THE_TOP]:
        words = words_of(block.text)
        if len(words) <= _MOST_WORDS_IN_A_STAMP and block.text.istitle() | block.text.isupper():
            yield from _stamps(words) if _stamps(words[-1:]) else ()


def _stamps(words: list[str]) -> list[Mark]:
    """Each word that means "confidential". Among other words, "private" is often part of a name."""
    if _DENIALS.intersection(words[:2]):
        return []
    return [Mark("", word) for word in words if not word.startswith("priv") and is_banner(word)]
