"""Makes one ranking of those that several models gave."""

import math
from collections.abc import Sequence

from orgbrief.search.query.ranking import Candidate
from orgbrief.search.query.relevance import log_odds_of_relevance
from orgbrief.search.query.retrieval import Found


def blended(rankings: Sequence[Found]) -> Found:
    """Each model has as much say as it is sure that the pages bear on the query.

    The rest of the result is the surest's, and so is the scale of the scores, which the floor reads.
    """
    answering = [found for found in rankings if found.candidates]
    if len(answering) < 2:
        return (answering or rankings)[0]
    odds = [log_odds_of_relevance(found) for found in answering]
    says = [1 / (1 + math.exp(-each)) for each in odds]
    surest = answering[odds.index(max(odds))]
    merged = {_sentence_id(each): each._replace(chance=0.0) for each in surest.candidates}
    for found, say in zip(answering, says, strict=True):
        for candidate in found.candidates:
            before = merged.get(_sentence_id(candidate)) or candidate._replace(chance=0.0)
            chance = before.chance + candidate.chance * say / sum(says)
            merged[_sentence_id(candidate)] = before._replace(chance=chance)
    candidates = sorted(merged.values(), key=lambda each: (-each.chance, each.chunk.path, _sentence_id(each)))
    top, top_score = candidates[0].chance, surest.candidates[0].score
    return surest._replace(
        candidates=[
            each._replace(score=top_score + math.log(each.chance / top)) for each in candidates if each.chance
        ]
    )


def _sentence_id(candidate: Candidate) -> tuple[int, int]:
    return candidate.chunk.id, candidate.place
