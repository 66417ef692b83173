"""The floor: whether the pages bear on a prompt at all."""

import math

from orgbrief.search.query.retrieval import Found
from orgbrief.search.query.weights import Signals, require_same_names, weigh, weights_of

_CANDIDATES_LOOKED_AT = 10


def is_relevant(found: Found) -> bool:
    if not found.candidates:
        return False
    return found.names_a_page or log_odds_of_relevance(found) >= 0


def log_odds_of_relevance(found: Found) -> float:
    """For a search that found something."""
    coding_likeness = 0.0
    if found.vector is not None:
        from orgbrief.search.embedding.coding_prompts import likeness
        from orgbrief.search.embedding.models import MODELS

        coding_likeness = likeness(MODELS[found.model], found.vector)
    signals, weights = floor_signals(found, coding_likeness), weights_of(found.model).floor
    require_same_names(signals, weights)
    return weigh(signals, weights)


def floor_signals(found: Found, coding_likeness: float) -> Signals:
    """`coding_likeness` is how like an everyday coding prompt the query is, by the model."""
    keywords, best = found.keywords, found.candidates[:_CANDIDATES_LOOKED_AT]
    unknown = sum(term not in keywords.counts for term in keywords.terms) / max(len(keywords.terms), 1)
    folder_size = math.log(keywords.totals.chunks + 1)
    signals = {
        "constant": 1.0,
        "best_score": best[0].score,
        "coverage": max(keywords.coverage(candidate.chunk) for candidate in best),
        # The more pages there are, the more it says that none has a word.
        "unknown_terms": unknown * folder_size / 6,
        "terms": math.log(len(keywords.terms) + 1),
        "folder_size": folder_size,
    }
    if found.vector is not None:
        signals["cosine"] = max(candidate.cosine for candidate in best)
        signals["coding_likeness"] = coding_likeness
    else:  # in languages with compounds, whole words are often unknown and their parts are the evidence
        signals["fragments"] = max(candidate.chunk_signals["fragments"] for candidate in best)
    return signals
