"""Makes one ranking of those that several models gave."""

import math
from collections.abc import Sequence

from orgbrief.search.query.ranking import Candidate
from orgbrief.search.query.relevance import log_odds_of_relevance
from orgbrief.search.query.retrieval import Found

# At 1, translated copies push English answers out. At an eighth, questions in other languages lose theirs.
_SAY_OF_A_SECOND_MODEL = 1 / 3


def blended(rankings: Sequence[Found]) -> Found:
    """The first is the main model's. Each has a say as far as it is sure that the pages bear on the query."""
    answering = [found for found in rankings if found.candidates]
    if len(answering) < 2:
        return (answering or rankings)[0]
    main, second = answering
    main_odds, second_odds = (math.exp(log_odds_of_relevance(found)) for found in answering)
    main_say = main_odds / (1 + main_odds)
    second_say = second_odds / (1 + second_odds) * _SAY_OF_A_SECOND_MODEL
    # The floor will judge by one model. Were either enough, the hook would speak out of turn twice as often.
    if second_odds * _SAY_OF_A_SECOND_MODEL > max(main_odds, 1):
        return _mixed(second, main, main_say / (main_say + second_say))
    return _mixed(main, second, second_say / (main_say + second_say))


def _mixed(judge: Found, other: Found, others_share: float) -> Found:
    """`judge`, with the other's chances mixed in, and with scores on its own scale."""
    merged: dict[tuple[int, int], Candidate] = {}
    for found, share in ((judge, 1 - others_share), (other, others_share)):
        for candidate in found.candidates:
            before = merged.get(_sentence_id(candidate)) or candidate._replace(chance=0.0)
            merged[_sentence_id(candidate)] = before._replace(chance=before.chance + share * candidate.chance)
    candidates = [candidate for candidate in merged.values() if candidate.chance]
    candidates.sort(key=lambda each: (-each.chance, each.chunk.path, _sentence_id(each)))
    offset = judge.candidates[0].score - math.log(candidates[0].chance)
    return judge._replace(
        candidates=[each._replace(score=offset + math.log(each.chance)) for each in candidates]
    )


def _sentence_id(candidate: Candidate) -> tuple[int, int]:
    return candidate.chunk.id, candidate.place
