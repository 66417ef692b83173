"""Finds what a prompt asks for, among whatever was pasted with it."""

import re

from orgbrief.search.index.languages import is_function_word
from orgbrief.search.index.terms import UNSPACED

_REQUEST_CHARACTERS = 500
_READ_AT_EACH_END = 60_000
_FENCE = re.compile(r"^[ \t]*(```|~~~)[^\n`]*\n.*?^[ \t]*\1", re.MULTILINE | re.DOTALL)
_PASTED = re.compile(
    r"(?: {4}|\t)"  # indented
    r"|\s*(?:\[?\d[\d:./T-]{6}|\[?[A-Z]{4,7}\b[\]:]?\s+\S*[\d.:]"  # a log's time or level
    r"|[$<{}]|//|/\*|at \S+[.(]|File \"|Traceback )"
)
_SYMBOL = re.compile(r"[\d=(){}\[\]<>_\\|;*/]")
_SENTENCE = re.compile(r"(?:[^.?!。？！]|[.?!](?!\s|$))+[.?!。？！]*")


def request_of(prompt: str) -> str:
    """Its prose, or where that is long, its questions and then its first and last sentences."""
    if len(prompt) > 2 * _READ_AT_EACH_END:
        prompt = f"{prompt[:_READ_AT_EACH_END]}\n{prompt[-_READ_AT_EACH_END:]}"
    lines = [line for line in dict.fromkeys(_FENCE.sub("", prompt.strip(), 50).splitlines()) if line.strip()]
    if sum(map(len, lines)) <= _REQUEST_CHARACTERS and len(lines) == 1:
        return lines[0].strip()
    sentences = [
        sentence
        for line in lines
        # One line may hold both a request and a paste.
        for part in ((line,) if len(line) <= 2 * _REQUEST_CHARACTERS else _ends(line))
        for found in _SENTENCE.findall(part)
        if _is_prose(sentence := found.strip()) and (not _PASTED.match(part) or _asks(sentence))
    ]
    sentences = [*dict.fromkeys(sentences)]
    if sum(map(len, sentences)) <= _REQUEST_CHARACTERS:
        return " ".join(filter(_has_grammar, sentences)) or " ".join(sentences)
    sentences = [*filter(_has_grammar, sentences)] or sentences
    from_the_ends = sorted(range(len(sentences)), key=lambda place: min(place, len(sentences) - 1.5 - place))
    chosen = [place for place in from_the_ends if _asks(sentences[place])][:2] or from_the_ends[:2]
    return " ".join(sentences[place][-_REQUEST_CHARACTERS:] for place in sorted(chosen))


def _ends(line: str) -> tuple[str, str]:
    return line[:_REQUEST_CHARACTERS], line[-_REQUEST_CHARACTERS:]


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def _is_prose(sentence: str) -> bool:
    return len(_SYMBOL.findall(sentence)) < len(sentence) / 8 and not sentence.endswith((";", "{", "}", "):"))


def _has_grammar(sentence: str) -> bool:
    return (
        _asks(sentence)
        or max(sentence) >= UNSPACED
        or any(map(is_function_word, sentence.casefold().split()))
    )
