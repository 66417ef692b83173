"""A prompt such as "and for Python?" means something only with the request before it."""

import re
from collections.abc import Sequence

from orgbrief.search.query.keywords import Needles, present
from orgbrief.search.query.ranking import Candidate, favouring
from orgbrief.search.query.request import request_of
from orgbrief.search.query.retrieval import Found

_MOST_WORDS, _MOST_CHARACTERS = 12, 100
_MOST_WORDS_OF_A_FRAGMENT = 3
_CONTINUES = re.compile(
    r"\W*(?:(?:ok|okay|thanks|right|good|great|so|now|hmm)\W+)*"
    r"(?:(?:and|or|but|also|even|same|likewise|ditto|unless|except|(?:what|how) (?:about|if|else)|do the same"
    r"|und|aber|et|mais|y|pero|e|og|och|men|en|maar|hva med|а|и)\b|那|还有|では|じゃあ|それ|그럼)",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"\b(?:[Ii]t|[Tt]hat|[Tt]hey|them|those|same|too|instead|as well|either)\b")
_FRAGMENT_END = re.compile(r"(?:[?？]|呢|は)$")
_NEW_WORDS_BONUS, _BOTH_BONUS = 2.5, 10.0
_LEAST_SHARE_OF_NEW_WORDS = 0.4


def is_follow_up(request: str) -> bool:
    """Short, and it continues a sentence, asks about "it" or "that", or is a fragment of a question."""
    words = request.split()
    if len(words) > _MOST_WORDS or len(request) > _MOST_CHARACTERS:
        return False
    if _CONTINUES.match(request):
        return True
    is_short = len(words) <= _MOST_WORDS_OF_A_FRAGMENT and len(request.encode()) <= 36
    return bool(_FRAGMENT_END.search(request) and (is_short or _REFERS_BACK.search(request)))


def topic_of(earlier_prompts: Sequence[str]) -> str:
    """The latest request that stands alone, or else the earliest that is known."""
    requests = [*filter(None, map(request_of, earlier_prompts))]
    return next((each for each in reversed(requests) if not is_follow_up(each)), "".join(requests[:1]))


def narrowed(found: Found, topic: str, follow_up: str) -> Found | None:
    """Of what was found for the two together, favours what has words of both.

    None where the best has too few of the follow-up's: then the user has turned to something else.
    """
    old_words, new_words = found.keywords.needles_of(topic), found.keywords.needles_of(follow_up)
    if not new_words:
        return found

    def bonus(candidate: Candidate) -> float:
        new = _share(new_words, candidate)
        return new * (_NEW_WORDS_BONUS + _BOTH_BONUS * _share(old_words, candidate))

    candidates = favouring(found.candidates, bonus)
    if not candidates or _share(new_words, candidates[0]) < _LEAST_SHARE_OF_NEW_WORDS:
        return None
    return found._replace(candidates=candidates)


def _share(needles: Needles, candidate: Candidate) -> float:
    """Of the words, by their rarity. One that is only elsewhere in the sentence's chunk counts half."""
    chunk = candidate.chunk
    above = chunk.about + chunk.context_terms
    in_chunk = present(needles, above + chunk.terms)
    in_sentence = present(needles, above + chunk.terms.split("\n")[candidate.place])
    return (in_chunk + in_sentence) / 2 / (sum(worth for _, worth in needles) or 1)
