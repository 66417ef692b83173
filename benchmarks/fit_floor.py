"""Derives the weights of the relevance floor, and writes the vectors of everyday coding prompts.

Usage: sh scripts/benchmark fit_floor CORPUS...
The prompts in ordinary.jsonl should get nothing; a question whose answer search finds should get it.
"""

import random
import sys
from pathlib import Path

import numpy as np
from corpora import add_notes, asks_of, copy_of, questions_of, with_searcher

from orgbrief.bakeoff.questions import comparable, read_prompts
from orgbrief.search.embedding import model_files
from orgbrief.search.embedding.coding_prompts import VECTORS, ordinariness, ordinary_prompts
from orgbrief.search.embedding.model import loaded_model
from orgbrief.search.engine import Searcher
from orgbrief.search.query.passages import render
from orgbrief.search.query.relevance import WEIGHTS, signals
from orgbrief.search.query.request import request_of

MOST_QUESTIONS = 40
SMALL_FOLDERS, SMALL_FOLDER_PAGES = 3, 3
SPEAKS_OFF_TOPIC = {False: 0.05, True: 0.07}
"""With keywords and with the model, which is fitted mostly on handbooks, where silence is harder."""
SHRINKAGE = 0.05


def examples(library, wanted, off_topic):
    """Rows of signals, each with whether the hook should speak."""
    library.call(lambda view: Searcher(view).index(lambda *_: None))
    for prompt, answer in [*wanted, *((prompt, None) for prompt in off_topic)]:
        found = with_searcher(library, Searcher.find, request_of(prompt), 2000)
        if found.candidates and (
            not answer
            or comparable(answer) in comparable(render(with_searcher(library, Searcher.search, prompt, 2000)))
        ):
            yield found.vector is not None, signals(found, likeness(found.vector)), answer is not None


def likeness(vector):
    """A prompt is not its own neighbour, or the floor would be fitted to prompts that it knows."""
    if vector is None:
        return 0.0
    return ordinariness(vector, ordinary_prompts()[ordinary_prompts() @ vector < 0.99])


def write_vectors(off_topic):
    model_files.fetch()
    vectors = np.array([loaded_model().embed(request_of(prompt).split()).vector for prompt in off_topic])
    np.round(vectors / np.abs(vectors).max() * 127).astype(np.int8).tofile(VECTORS)


def collect(corpus, use_model, off_topic):
    chance = random.Random(0)
    questions = questions_of(corpus)
    questions = chance.sample(questions, min(len(questions), MOST_QUESTIONS))
    wanted = [(row.question, row.answer) for row in questions]
    # Asks are short, so they keep the floor from taking a short prompt for an idle one.
    asks = (
        [(ask, "") for ask, _, _ in chance.sample(asks_of(corpus), MOST_QUESTIONS)] if asks_of(corpus) else []
    )
    with copy_of(corpus, use_model) as library:
        yield from examples(library, wanted + asks, off_topic)
        if asks:
            add_notes(library, corpus)
            yield from examples(library, wanted, off_topic)
    # No word is rare in a few pages, so keyword scores fall there. The model's do not.
    for _ in range(0 if use_model else SMALL_FOLDERS):
        pages = {row.file for row in chance.sample(questions, SMALL_FOLDER_PAGES)}
        with copy_of(corpus, use_model, pages) as library:
            asked = [(row.question, row.answer) for row in questions if row.file in pages]
            yield from examples(library, asked, chance.sample(off_topic, 20))


def fit(rows, speaks_off_topic):
    """Logistic regression, then shifted so that it speaks on the share of off-topic prompts that we allow."""
    inputs, should_speak = (np.array(column, float) for column in zip(*rows, strict=True))
    weights, shrinkage = np.zeros(inputs.shape[1]), SHRINKAGE * np.eye(inputs.shape[1])
    for _ in range(30):
        chance = 1 / (1 + np.exp(-inputs @ weights))
        curve = inputs.T @ (inputs * (chance * (1 - chance))[:, None]) + shrinkage
        weights += np.linalg.solve(curve, inputs.T @ (should_speak - chance) - shrinkage @ weights)
    weights[0] -= np.quantile(inputs[should_speak == 0] @ weights, 1 - speaks_off_topic)
    print(f"It speaks for {np.mean(inputs[should_speak == 1] @ weights >= 0):.0%} of those that it should.")
    return weights


def main():
    off_topic, fitted = read_prompts(str(Path(__file__).with_name("ordinary.jsonl"))), []
    write_vectors(off_topic)
    for use_model in (False, True):
        rows = [row for corpus in sys.argv[1:] for row in collect(Path(corpus), use_model, off_topic)]
        fitted.append(
            fit([row for used_model, *row in rows if used_model == use_model], SPEAKS_OFF_TOPIC[use_model])
        )
    for name, *pair in zip(WEIGHTS, *fitted, strict=True):
        print(f'    "{name}": {tuple(round(float(weight), 2) for weight in pair)},')


if __name__ == "__main__":
    main()
