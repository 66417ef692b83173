"""Runs the controls, then every arm on the folder as it is and on the grid."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from typing import Any

from orgbrief import __version__
from orgbrief.bakeoff import grid
from orgbrief.bakeoff.arms import EVERYTHING, NOTHING, Arm, Given, Trial, arms
from orgbrief.bakeoff.measures import measure, share
from orgbrief.bakeoff.questions import Question, QuestionFile
from orgbrief.bakeoff.sample import Sample
from orgbrief.brief.cached import contents
from orgbrief.errors import OrgbriefError, RefusedError
from orgbrief.library.catalog import Catalog
from orgbrief.library.view import View
from orgbrief.pages.order import CANONICAL_FILES
from orgbrief.search.index.indexer import Progress
from orgbrief.tools.locate import find_page

CAVEAT = (
    "Reach is not correctness: it says that the page is represented, if only by its name. "
    "Fact says that the answer's words are in the context. No live model was asked."
)
_LEAST_FOUND_BY_EVERYTHING = 0.9


def bake_off(
    view: View, asked: QuestionFile, off_topic: Sequence[str], seed: int, progress: Progress
) -> dict[str, Any]:
    library, catalog = view.library, view.catalog
    questions = _with_their_pages(asked, catalog)
    whole = contents(view)._replace(fields_of=cache(catalog.fields))
    paths = [card.path for card in whole.cards]
    has_notes = bool(catalog.listing.notes) and any(map(catalog.notes, paths))
    every_arm = arms(has_notes)
    with (
        tempfile.TemporaryDirectory(prefix="orgbrief-") as scratch,
        closing(Sample(library, scratch, has_notes)) as sample,
    ):
        as_it_is = Trial(whole, sample, library.settings.budget)
        controls = _controls(as_it_is, every_arm, questions, [*asked.questions])
        subsets = grid.subsets(paths, {question.file for question in questions}, seed)
        profile = set(paths) - set(subsets[-1])
        cells, answers = [], {}
        for number, pages in enumerate(subsets):
            sample.grow_to([*pages, *profile], catalog, progress)
            progress("Subsets", number, len(subsets))
            answers = _answers(every_arm, sample, [row for row in questions if row.file in sample.paths])
            for length in grid.FREE_CONTEXT_LENGTHS:
                kept = {*pages, *(path for path in profile if path.casefold() in CANONICAL_FILES)}
                trial = Trial(grid.variant(whole, pages, length), sample, library.settings.budget)
                results = _results(trial, every_arm, [row for row in questions if row.file in kept], answers)
                cells.append({"pages": len(pages), "free_context": length, "arms": _without_rows(results)})
        results = _results(as_it_is, every_arm, questions, answers)
        silence = {
            "prompt hook" + " + notes" * notes: share(
                sum(not sample.prompt_hook(prompt, notes)[0] for prompt in off_topic), len(off_topic)
            )
            for notes in (False, True)[: (1 + has_notes) * bool(off_topic)]
        }
        model = sample.model()
        progress("Subsets", len(subsets), len(subsets))
    return {
        "version": __version__,
        "pages": len(paths),
        "questions_sha256": asked.sha256,
        "seed": seed,
        "model": model,
        "caveat": CAVEAT,
        "controls": controls,
        "arms": _without_rows(results),
        "silence": silence,
        "grid_has_own_profile": grid.has_profile(whole),
        "grid": cells,
        "questions": [
            question.model_dump()
            | {"reached_by": [name for name, row in results.items() if row["reached"][number]]}
            | {"found_by": [name for name, row in results.items() if row["found"][number]]}
            for number, question in enumerate(questions)
        ],
    }


def _with_their_pages(asked: QuestionFile, catalog: Catalog) -> list[Question]:
    visible, questions, faults = catalog.versions(), [], []
    for line, question in asked.questions.items():
        try:
            page = find_page(catalog.listing, question.file)
        except RefusedError:
            page = None
        if page not in visible:
            faults.append(
                f"line {line}: {question.file[:200]} {'is not served' if page else 'does not exist'}"
            )
        questions.append(question.model_copy(update={"file": page}))
    if faults:
        raise OrgbriefError("; ".join(faults[:10]) + f"; and {len(faults) - 10} more" * (len(faults) > 10))
    return questions


def _controls(
    trial: Trial, every_arm: list[Arm], questions: list[Question], lines: list[int]
) -> dict[str, Any]:
    results = _results(trial, [arm for arm in every_arm if arm.name in (NOTHING, EVERYTHING)], questions, {})
    missed = [
        f"line {line}: {question.question[:200]}"
        for line, question, found in zip(lines, questions, results[EVERYTHING]["found"], strict=True)
        if not found
    ]
    positive, negative = results[EVERYTHING]["fact"], results[NOTHING]["fact"]
    if positive["share"] < _LEAST_FOUND_BY_EVERYTHING or negative["count"]:
        raise OrgbriefError(
            f"the measure is invalid: loading everything finds only {positive['count']} of {positive['of']} "
            "answers. Copy each answer as the page reads, without Markdown's marks. Missed:\n"
            + "\n".join(missed)
        )
    return {"positive": positive, "negative": negative, "missed": missed}


def _answers(
    every_arm: list[Arm], sample: Sample, questions: list[Question]
) -> dict[tuple[str, Question], Given]:
    return {
        (arm.name, question): arm.when_asked(sample, question) for question in questions for arm in every_arm
    }


def _results(
    trial: Trial, every_arm: list[Arm], questions: list[Question], answers: dict[tuple[str, Question], Given]
) -> dict[str, dict[str, Any]]:
    return {
        arm.name: measure(
            trial.contents,
            arm.at_start(trial),
            questions,
            [answers.get((arm.name, row), Given()) for row in questions],
        )
        for arm in every_arm
    }


def _without_rows(results: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {
        name: {key: value for key, value in row.items() if key not in ("reached", "found")}
        for name, row in results.items()
    }
