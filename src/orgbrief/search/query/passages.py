"""Packs the likeliest sentences into a budget, and writes them as passages."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from orgbrief.budget import clip, size
from orgbrief.quoting import as_text
from orgbrief.search.query.ranking import Candidate

MarksOf = Callable[[str], str]

_HEADING_BYTES = 50
_LINE_LABEL_BYTES = 7
_LEAST_CHANCE = 1e-5
_LIKE_A_LABEL = re.compile(r"^(?=\[[^\n]{0,1000}:\d+\]|Withheld: )", re.MULTILINE)


class Passage(NamedTuple):
    path: str
    line: int
    heading: str
    marks: str
    text: str


def speaks_for_itself(candidate: Candidate) -> bool:
    """A short sentence, such as "Yes.", means something only under its own heading."""
    return size(candidate.sentence.text) >= 40


def identity(candidate: Candidate) -> str:
    """The same for the same sentence, in whichever page."""
    text = candidate.sentence.text.casefold()
    return text if speaks_for_itself(candidate) else f"{candidate.chunk.heading}\n{text}"


def pack(candidates: Sequence[Candidate], budget: int, marks_of: MarksOf) -> list[Candidate]:
    """After the best, each sentence taken is the one with most chance per byte, its labels counted."""
    distinct: dict[str, Candidate] = {}
    for candidate in candidates[: budget // 25 + 10]:
        if candidate.chance >= _LEAST_CHANCE * candidates[0].chance:
            distinct.setdefault(identity(candidate), candidate)
    options = [*distinct.values()]
    # A page's path and a section's heading are paid for by the first sentence that is taken from it.
    labels = [_labels(candidate) for candidate in options]
    costs = [
        size(c.sentence.text) + _LINE_LABEL_BYTES + sum(its.values())
        for c, its in zip(options, labels, strict=True)
    ]
    sharing: dict[object, list[int]] = {}
    for number, its in enumerate(labels):
        for label in its:
            sharing.setdefault(label, []).append(number)
    chosen: list[Candidate] = []
    room, left = budget, list(range(len(options)))
    while fitting := [number for number in left if costs[number] <= room] if chosen else left[:1]:
        best = max(fitting, key=lambda number: options[number].chance / costs[number])
        left.remove(best)
        room -= costs[best] - _LINE_LABEL_BYTES * any(_adjoin(options[best], other) for other in chosen)
        chosen.append(options[best])
        for label, price in labels[best].items():
            for number in sharing.pop(label, ()):
                costs[number] -= price
    return within(chosen, budget, marks_of)


def _labels(candidate: Candidate) -> dict[object, int]:
    chunk = candidate.chunk
    return {
        chunk.path: size(chunk.path),
        (chunk.path, chunk.section): min(size(chunk.heading), _HEADING_BYTES),
    }


def within(chosen: Sequence[Candidate], budget: int, marks_of: MarksOf) -> list[Candidate]:
    """Drops the last chosen until the text, as it is finally written, fits. A lone one is cut instead."""
    kept = list(chosen)
    while kept and (excess := size(render(passages_of(kept, marks_of))) - budget) > 0:
        last = kept.pop()
        if not kept and (text := clip(last.sentence.text, max(size(last.sentence.text) - excess, 0))):
            sentences = [*last.chunk.sentences]
            sentences[last.place] = last.sentence._replace(text=text)
            kept = [last._replace(chunk=last.chunk._replace(sentences=sentences))]
    return kept


def passages_of(chosen: Iterable[Candidate], marks_of: MarksOf) -> list[Passage]:
    """The best page first, and each page's passages in its own order. Neighbouring sentences are joined."""
    pages: dict[str, list[Candidate]] = {}
    for candidate in sorted(chosen, key=lambda candidate: -candidate.chance):
        pages.setdefault(candidate.chunk.path, []).append(candidate)
    passages: list[Passage] = []
    for path, candidates in pages.items():
        before = None
        for candidate in sorted(candidates, key=lambda candidate: (candidate.chunk.id, candidate.place)):
            line, text, joint, _ = candidate.sentence
            if before and _follows(candidate, before):
                passages[-1] = passages[-1]._replace(text=passages[-1].text + joint + text)
            else:
                passages.append(Passage(path, line, candidate.chunk.heading, marks_of(path), text))
            before = candidate
    return passages


def render(passages: Iterable[Passage]) -> str:
    """A label leaves out the path and the heading where they are those of the passage before."""
    lines, path, heading = [], "", ""
    for passage in passages:
        if passage.path != path:
            label, heading = f"[{as_text(passage.path)}:{passage.line}]{passage.marks}", ""
        else:
            label = f"[:{passage.line}]"
        if passage.heading and passage.heading != heading:
            label += f" {clip(passage.heading, _HEADING_BYTES)}"
        path, heading = passage.path, passage.heading
        lines += [label, _LIKE_A_LABEL.sub(r"\\", passage.text)]
    return "\n".join(lines)


def _adjoin(one: Candidate, other: Candidate) -> bool:
    return abs(one.chunk.id - other.chunk.id) < 2 and (_follows(one, other) or _follows(other, one))


def _follows(later: Candidate, earlier: Candidate) -> bool:
    if later.place:
        return (later.chunk.id, later.place - 1) == (earlier.chunk.id, earlier.place)
    ends_chunk = earlier.place == len(earlier.chunk.sentences) - 1
    return ends_chunk and later.chunk.id == earlier.chunk.id + 1 and not later.chunk.opens_section
