"""Masks private keys, tokens and passwords, known by their shape or by their label."""

import html
import re

from orgbrief.pages.secrets.cues import Cues
from orgbrief.pages.secrets.labels import LABEL_CUES, labelled_secrets
from orgbrief.pages.secrets.phrases import PHRASE_CUES, secrets_in_phrases
from orgbrief.pages.secrets.shapes import shaped_secrets

MASK = "[secret masked]"
_CUES = Cues([*LABEL_CUES, *PHRASE_CUES])
_SHORTEST_TEXT = 9
_ENTITY = re.compile(r"&#\w{1,8};")
_LINE_WITH_ENTITY = re.compile(r"^.*&#.*", re.MULTILINE)


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by a mark. Line numbers stay as they were."""
    if len(text) < _SHORTEST_TEXT:
        return text
    if "&" in text and _ENTITY.search(text):
        text = _LINE_WITH_ENTITY.sub(_spelled_out_if_secret, text)
    return _masked(text)


def _spelled_out_if_secret(line: re.Match[str]) -> str:
    """A character that is written as an entity would hide the shape of the secret around it."""
    spelled_out = _ENTITY.sub(lambda entity: html.unescape(entity[0]), line[0]).replace("\n", " ")
    return line[0] if _masked(spelled_out) == spelled_out else spelled_out


def _masked(text: str) -> str:
    cues = _CUES.positions_in(text)
    spans = [*shaped_secrets(text), *labelled_secrets(text, cues), *secrets_in_phrases(text, cues)]
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        pieces.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join(pieces) + text[position:]
