"""Derives the weights in orgbrief.search.query.ranking, and scores each corpus on weights fitted without it.

Usage: sh scripts/benchmark fit_weights CORPUS...
"""

import math
import random
import sys
from operator import mul
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corpora import add_notes, asks_of, copy_of, questions_of, with_searcher

from orgbrief.bakeoff.questions import comparable
from orgbrief.search.engine import Searcher
from orgbrief.search.query.passages import pack, passages_of, render
from orgbrief.search.query.ranking import WEIGHTS

BUDGET = 2000
ASKS = 400
SHRINKAGE = 0.001
MAY_BE_NEGATIVE = np.array([name in ("page_size", "is_code") for name in WEIGHTS])


class Case(NamedTuple):
    candidates: list
    right: np.ndarray
    answer: str


class Cases(NamedTuple):
    corpus: str
    kind: str
    used_model: bool
    cases: list[Case]


def collect(corpus, use_model):
    """The questions; then the notes' asks as questions; then the questions again, with the notes."""
    with copy_of(corpus, use_model) as library:

        def cases(kind, queries):
            library.call(lambda view: Searcher(view).index(lambda *_: None))
            found = []
            for query, answer, is_right in queries:
                candidates = with_searcher(library, Searcher.find, query, BUDGET).candidates
                found.append(Case(candidates, np.array([*map(is_right, candidates)], bool), answer))
            return Cases(
                corpus.name, kind, library.call(lambda view: Searcher(view).state()).model == "ready", found
            )

        asked = [(row.question, row.answer, holds(row.file, row.answer)) for row in questions_of(corpus)]
        yield cases("questions", asked)
        if asks := [(ask, "", lies_in(path, heading)) for ask, path, heading in asks_of(corpus)]:
            yield cases("asks", random.Random(0).sample(asks, min(ASKS, len(asks))))
            add_notes(library, corpus)
            yield cases("with notes", asked)


def holds(path, answer):
    return lambda found: found.chunk.path == path and comparable(answer) in comparable(found.sentence.text)


def lies_in(path, heading):
    return lambda found: found.chunk.path == path and found.chunk.heading == heading


def fit(groups):
    """Maximises the chance given to the right sentences.

    A group counts by the root of its size. Large public sets are unlike handbooks, so they count a third.
    """
    rows = [
        (
            case,
            1 / math.sqrt(len(group.cases)) / (3 if len(group.cases) > 100 and group.kind != "asks" else 1),
        )
        for group in groups
        for case in group.cases
        if case.right.any()
    ]
    signals = np.array([found.signals for case, _ in rows for found in case.candidates], float)
    right = np.concatenate([case.right for case, _ in rows])
    sizes = [len(case.right) for case, _ in rows]
    starts = np.cumsum([0, *sizes[:-1]])
    share = np.repeat([weight for _, weight in rows], sizes) / sum(weight for _, weight in rows)
    weights = np.zeros(signals.shape[1])

    def normalised(odds):
        return odds / np.repeat(np.add.reduceat(odds, starts), sizes)

    for _ in range(40):  # Newton steps, with the signals of a match kept from going negative
        chance = normalised(np.exp(signals @ weights))
        slope = signals.T @ (share * (normalised(chance * right) - chance)) - SHRINKAGE * weights
        centred = signals - np.repeat(np.add.reduceat(signals * chance[:, None], starts), sizes, axis=0)
        curve = centred.T @ (centred * (share * chance)[:, None]) + SHRINKAGE * np.eye(len(weights))
        free = MAY_BE_NEGATIVE[: len(weights)] | (weights > 0) | (slope > 0)
        weights[free] += np.linalg.solve(curve[np.ix_(free, free)], slope[free]) / 2
        weights = np.where(MAY_BE_NEGATIVE[: len(weights)], weights, np.maximum(weights, 0))
    return weights.tolist()


def answered(case, weights):
    odds = [
        found._replace(chance=math.exp(sum(map(mul, weights, found.signals)))) for found in case.candidates
    ]
    chosen = pack(sorted(odds, key=lambda found: -found.chance), BUDGET - 1, lambda _: "")
    return comparable(case.answer) in comparable(render(passages_of(chosen, lambda _: "")))


def main():
    fitted = []
    for use_model in (False, True):
        groups = [group for corpus in sys.argv[1:] for group in collect(Path(corpus), use_model)]
        groups = [group for group in groups if group.used_model == use_model]
        fitted.append(fit(groups))
        for corpus in dict.fromkeys(group.corpus for group in groups):
            unseen = fit([group for group in groups if group.corpus != corpus])
            for group in groups:
                if group.corpus == corpus and group.kind != "asks":
                    seen, held_out = (
                        sum(answered(case, each) for case in group.cases) for each in (fitted[-1], unseen)
                    )
                    label = f"{corpus}, {group.kind}, {'model' if use_model else 'keywords'}"
                    print(f"{label}: {seen} of {len(group.cases)}; {held_out} when left out of the fit")
    for place, name in enumerate(WEIGHTS):
        print(
            f'    "{name}": {tuple(round(each[place], 2) if place < len(each) else 0.0 for each in fitted)},'
        )


if __name__ == "__main__":
    main()
