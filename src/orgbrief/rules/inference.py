"""Infers a step's rules: first the pages that govern it, then the blocks in them that prescribe.

The weights are in rules/fitted/, where benchmarks/fit_rules.py writes them.
"""

import json
import math
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from orgbrief.rules.noted import noted_sections
from orgbrief.rules.survey import BlockEvidence, Evidence, PageEvidence, Survey
from orgbrief.rules.topics import Topic
from orgbrief.search.engine import Searcher
from orgbrief.search.passages.outline import Hit, Outlines
from orgbrief.search.query.weights import Signals, weigh

# What a note that names the file or command adds to the scores of its section and of the floor.
_NOTED = 2.0
_SHARE_OF_NOTED_PAGES = 0.4
_MOST_NOTED_PAGES = 20
# Handbooks state some rules as plain facts, so text that only explains comes where it is a close match.
_LEAST_CHANCE_OF_EXPLANATION, _LEAST_SHARE_OF_THE_BEST_BLOCK = 0.04, 0.5
_LEAST_SHARE_OF_THE_BEST_PAGE = 0.015
_LEAST_CHANCE = 0.0005
# A page this likely gives any of its rules. Another gives only those that are themselves related.
_CHANCE_OF_A_GOVERNING_PAGE = 0.25
_RELATED_WORDS, _RELATED_COSINE = 0.1, 0.25

Noted = Mapping[str, set[str]]


class Weights(NamedTuple):
    page: Signals
    block: Signals
    floor: Signals


def inferred_hits(searcher: Searcher, outlines: Outlines, topic: Topic) -> list[Hit]:
    """Each with its chance of being the rule at stake. None where the pages have nothing to say."""
    noted = noted_sections(outlines.view, topic)
    evidence = evidence_of(searcher, outlines, topic, [*noted][:_MOST_NOTED_PAGES])
    weights = weights_of(evidence.model)
    return ranked(evidence, weights, outlines, noted) if bears_on_step(evidence, weights, noted) else []


def hits_within(searcher: Searcher, outlines: Outlines, topic: Topic, paths: Sequence[str]) -> list[Hit]:
    """For pages that are known to apply: each block with its chance within its page."""
    evidence = evidence_of(searcher, outlines, topic, paths, and_others=False)
    weights = weights_of(evidence.model)
    return [hit for page in evidence.pages for hit in _within(page, weights, outlines, {})]


def evidence_of(
    searcher: Searcher,
    outlines: Outlines,
    topic: Topic,
    wanted: Sequence[str] = (),
    *,
    and_others: bool = True,
) -> Evidence:
    return searcher.with_index(
        lambda store, totals, vectors: Survey(outlines, topic, store, totals).evidence(
            vectors, wanted, and_others=and_others
        ),
    )


def bears_on_step(evidence: Evidence, weights: Weights, noted: Noted) -> bool:
    return bool(evidence.pages) and weigh(evidence.floor, weights.floor) + (_NOTED if noted else 0) >= 0


def ranked(evidence: Evidence, weights: Weights, outlines: Outlines, noted: Noted) -> list[Hit]:
    chances = _chances_of_pages(evidence, weights, outlines, noted)
    least_likely = max(chances.values(), default=1) * _LEAST_SHARE_OF_THE_BEST_PAGE
    hits = []
    for page in evidence.pages:
        if chances.get(page.path, 0) < least_likely:
            continue
        governs = page.path in noted or chances[page.path] >= _CHANCE_OF_A_GOVERNING_PAGE
        within = _within(page, weights, outlines, noted)
        close_to_best = max(hit.worth for hit in within) * _LEAST_SHARE_OF_THE_BEST_BLOCK
        for block, hit in zip(page.blocks, within, strict=True):
            chance = hit.worth * chances[page.path]
            is_close_match = chance >= _LEAST_CHANCE_OF_EXPLANATION and hit.worth >= close_to_best
            is_likely_rule = chance >= _LEAST_CHANCE and not block.only_explains
            if (governs or _is_related(block)) and (is_close_match or is_likely_rule):
                hits.append(hit._replace(worth=chance))
    return sorted(hits, key=lambda hit: -hit.worth)


def _is_related(block: BlockEvidence) -> bool:
    """Chances only compare with each other, so the least unrelated of blocks has a fair one."""
    return block.signals["words_around"] >= _RELATED_WORDS or block.signals.get("near", 0) >= _RELATED_COSINE


def _chances_of_pages(
    evidence: Evidence, weights: Weights, outlines: Outlines, noted: Noted
) -> dict[str, float]:
    """Of those in force. A step that follows a dead decision breaks the one that replaced it."""
    scores = {page.path: weigh(page.signals, weights.page) for page in evidence.pages}
    chances = dict(zip(scores, _chances([*scores.values()]), strict=True))
    if named := {path: score for path, score in scores.items() if path in noted}:
        chances = {path: chance * (1 - _SHARE_OF_NOTED_PAGES) for path, chance in chances.items()}
        for path, chance in zip(named, _chances([*named.values()]), strict=True):
            chances[path] += chance * _SHARE_OF_NOTED_PAGES
    for path in [path for path in chances if outlines[path].card.is_dead]:
        chance, successor = chances.pop(path), outlines.successor(path)
        if successor in chances:
            chances[successor] += chance
    return chances


def _within(page: PageEvidence, weights: Weights, outlines: Outlines, noted: Noted) -> list[Hit]:
    fields, headings = outlines[page.path].fields, noted.get(page.path, ())
    scores = [
        weigh(block.signals, weights.block) + (_NOTED if fields[block.hit.field].heading in headings else 0)
        for block in page.blocks
    ]
    return [
        block.hit._replace(worth=chance) for block, chance in zip(page.blocks, _chances(scores), strict=True)
    ]


def _chances(scores: Sequence[float]) -> list[float]:
    best = max(scores, default=0)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def weights_file(model: str) -> str:
    return os.path.join(os.path.dirname(__file__), "fitted", f"{model}.json")


@cache
def weights_of(model: str) -> Weights:
    with open(weights_file(model), encoding="utf-8") as file:
        return Weights(**json.load(file))
