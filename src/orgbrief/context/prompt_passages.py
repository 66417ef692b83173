"""Chooses the passages that come with a prompt: relevant, and not in the context already."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from orgbrief import limits
from orgbrief.budget import size
from orgbrief.context.session import Session
from orgbrief.errors import BusyError
from orgbrief.library.library import Library
from orgbrief.library.view import View
from orgbrief.runtime.digest import digest_of
from orgbrief.search.engine import Searcher
from orgbrief.search.query.passages import identity, pack, passages_of, render, speaks_for_itself, within
from orgbrief.search.query.ranking import Candidate
from orgbrief.search.query.relevance import is_relevant
from orgbrief.search.query.request import request_of

_OPENING = "Reference material from org/:\n"
_ROOM = limits.PASSAGES_BYTES - size(_OPENING)
_PATIENCE_SECONDS = 1.0
# When the likely answers are in the context already, what is left over is not worth its bytes.
_LEAST_NEW_CHANCE = 0.05

Earlier = Sequence[str] | Callable[[], Sequence[str]]
"""The prompt before this one, or several with the oldest first; or a way to get them when needed."""


class PromptPassages(NamedTuple):
    text: str
    paths: list[str]
    messages: list[str]


def passages_for_prompt(
    library: Library, session_id: str, prompt: str, previous: Earlier = ()
) -> PromptPassages:
    """With no `session_id`, nothing can be known to be in the context."""
    session = Session(session_id) if session_id else None

    def work(view: View) -> tuple[str, list[str], bool]:
        searcher = Searcher(view)
        return *choose(searcher, prompt, session), searcher.wants_indexing

    try:
        text, paths, wants_indexing = library.call(work, patience=_PATIENCE_SECONDS)
    except BusyError:
        library.start_indexing()
        return PromptPassages("", [], ["the pages are still being indexed, so this prompt got no passages"])
    messages = [library.cache_fault] * bool(library.cache_fault)
    if wants_indexing:
        if fault := library.indexing.fault:
            messages.append(f"{fault}; keywords serve meanwhile")
        library.start_indexing()
    return PromptPassages(text, paths, messages)


def choose(searcher: Searcher, prompt: str, session: Session | None) -> tuple[str, list[str]]:
    """The text for the model, and the pages that it is from."""
    if not (request := request_of(prompt)):
        return "", []
    found = searcher.find(request, _ROOM)
    if not is_relevant(found):
        return "", []
    marks_of = searcher.marks()
    # Chosen first and thinned after, so that a question asked again is not answered by the next best.
    chosen = pack(found.candidates, _ROOM, marks_of)
    if session:
        chosen = within(_not_in_context(chosen, session), _ROOM, marks_of)
        if (mine := session.claim([*map(_key, chosen)]) if chosen else None) is not None:
            chosen = within([candidate for candidate in chosen if _key(candidate) in mine], _ROOM, marks_of)
    passages = passages_of(chosen, marks_of)
    return (_OPENING + render(passages)) * bool(passages), [
        *dict.fromkeys(passage.path for passage in passages)
    ]


def _not_in_context(chosen: list[Candidate], session: Session) -> list[Candidate]:
    claimed, briefs = session.claimed(), _plain(" ".join(session.briefs()))

    def is_in_a_brief(candidate: Candidate) -> bool:
        sentences = [candidate.sentence] if speaks_for_itself(candidate) else candidate.chunk.sentences
        return _plain("".join(sentence.text for sentence in sentences)) in briefs

    fresh = [
        candidate for candidate in chosen if _key(candidate) not in claimed and not is_in_a_brief(candidate)
    ]
    share = sum(candidate.chance for candidate in fresh) / (
        sum(candidate.chance for candidate in chosen) or 1
    )
    was_asked = bool(chosen) and _key(chosen[0]) in claimed and len(fresh) <= 2
    return fresh if share >= _LEAST_NEW_CHANCE and not was_asked else []


def _key(candidate: Candidate) -> str:
    return digest_of(identity(candidate))


def _plain(text: str) -> str:
    """The brief has its own spacing, and puts code in backticks."""
    return "".join(text.replace("`", "").split())
