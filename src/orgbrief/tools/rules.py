"""The rules for some files, a command or a change: for a reviewer, for CI, and where a host has no hook."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from orgbrief import limits
from orgbrief.budget import clip, size, take_while_room
from orgbrief.errors import OrgbriefError
from orgbrief.library.declarations import Declaration, declarations
from orgbrief.library.view import View
from orgbrief.quoting import as_text
from orgbrief.rules.changes import Change, files_under, opening_of_file
from orgbrief.rules.effects import Effects
from orgbrief.rules.gathering import Gatherer
from orgbrief.rules.matching import governs_commands, governs_path
from orgbrief.rules.step import SHELL, WRITE, Step, opening_of
from orgbrief.rules.topics import Topic, topic_of_commands, topic_of_file
from orgbrief.tools.absent_sources import absent_sources
from orgbrief.tools.answer import Answer

_OPENING = "Rules from your organisation that may bear on this. Say so wherever one is broken.\n"
_THE_COMMAND = "the command"
_MOST_FILES_JUDGED = 60
_LINE_BREAKS = 3
_SHARE_OF_THE_INDEX, _SHARE_OF_THE_DECLARED = 0.2, 0.7


def rules_for(
    view: View,
    paths: Sequence[str] = (),
    command: str = "",
    diff: str | None = None,
    budget: int = limits.READ_BYTES,
    cwd: str = "",
) -> Answer:
    """`diff` is a git ref. Relative `paths` start from `cwd`, which is by default the project."""
    if not (paths or command or diff is not None):
        raise OrgbriefError("give paths, a command or a diff")
    if "" in paths:
        raise OrgbriefError("a path is empty")
    effects = Effects(Step(SHELL, command=command, folder=cwd), view.library)
    text_of = _add_files(effects, paths, diff)
    judged = _most_varied(effects.files_to_judge())
    topics = {path: topic_of_file(path, opening_of(text_of(path))) for path in judged[:_MOST_FILES_JUDGED]}
    if commands := effects.commands_to_judge():
        topics[_THE_COMMAND] = topic_of_commands(commands)
    review = _Review(view, effects, topics, budget)
    if review.gatherer.searcher.wants_indexing:
        view.library.start_indexing()
    return review.answer(judged[_MOST_FILES_JUDGED:], diff is not None and not (effects.written or command))


def _add_files(effects: Effects, paths: Sequence[str], diff: str | None) -> Callable[[str], str]:
    """Returns the way to a file's new text, which is read only for the files that are judged."""
    change = None if diff is None else Change(effects.root, diff)
    named = []
    for path in paths:
        file = effects.file_named(path)
        if os.path.realpath(file) != effects.root and not effects.path_of(file):
            raise OrgbriefError(f"{as_text(path[:200])} is outside the project, {effects.root}")
        named += files_under(file) if os.path.isdir(file) else [file]
    if change:
        wanted = {*map(effects.path_of, named)}
        named = [os.path.join(effects.root, path) for path in change.paths if not paths or path in wanted]
    spelled_out = dict(effects.written)
    for file in named:
        effects.add(WRITE, file)

    def text_of(path: str) -> str:
        if path in spelled_out:
            return spelled_out[path]
        return change.added_text(path) if change else opening_of_file(os.path.join(effects.root, path))

    return text_of


def _most_varied(paths: list[str]) -> list[str]:
    """One file of each kind before a second of any, since only so many are judged."""
    seen: dict[str, int] = {}
    turns = {}
    for path in paths:
        kind = path.rpartition("/")[2].rpartition(".")[2]
        turns[path] = seen[kind] = seen.get(kind, 0) + 1
    return sorted(paths, key=turns.__getitem__)


class _Review:
    def __init__(self, view: View, effects: Effects, topics: dict[str, Topic], budget: int) -> None:
        self.gatherer = Gatherer(view)
        self._index_room = int(budget * _SHARE_OF_THE_INDEX)
        self._problems = absent_sources(view)
        room = budget - self._index_room - size("\n".join([_OPENING, *self._problems])) - _LINE_BREAKS
        declaring = _declaring(declarations(view).pages, effects)
        pages = {page.path: page for its in declaring.values() for page in its}
        self._required = {path for path, page in pages.items() if page.required}
        found = {subject: self.gatherer.inferred(topic) for subject, topic in topics.items()}
        found = {subject: [hit for hit in hits if hit.path not in pages] for subject, hits in found.items()}
        first_topic = next((topics[subject] for subject in declaring if subject in topics), None)
        declared_room = int(room * _SHARE_OF_THE_DECLARED) if any(found.values()) else room
        self._declared = self.gatherer.declared([*pages.values()], first_topic, declared_room)
        room = min(room - size(self._declared.text), limits.STEP_BYTES * len(topics))
        self._inferred = self.gatherer.packed([*found.values()], room)
        served = {hit.place for hit in self._inferred.hits}
        self._pages_of = {
            subject: [
                *(page.path for page in declaring.get(subject, ())),
                *dict.fromkeys(hit.path for hit in found.get(subject, ()) if hit.place in served),
            ]
            for subject in dict.fromkeys([*effects.written, *declaring, *topics])
        }

    def answer(self, unjudged: list[str], is_empty_diff: bool) -> Answer:
        rules = [text for text in (self._declared.text, self._inferred.text) if text]
        if rules:
            text = _OPENING + "\n".join([*self._index(unjudged), *rules])
        else:
            text = "\n".join(
                ["Nothing has changed." if is_empty_diff else "No rules were found.", *_note(unjudged)]
            )
        data = {
            "files": [
                {"path": subject, "pages": pages}
                for subject, pages in self._pages_of.items()
                if subject != _THE_COMMAND
            ],
            "passages": self._passages(),
            "not_whole": self._declared.in_part,
            "not_judged": unjudged,
            "problems": self._problems,
        }
        return Answer(
            "\n".join([text, *self._problems]),
            data,
            [*dict.fromkeys([*self._declared.packed.paths, *self._inferred.paths])],
        )

    def _index(self, unjudged: list[str]) -> list[str]:
        """Which pages are required, and where there are several files, which pages bear on which."""
        lines = _note(unjudged)
        if self._required:
            lines.append(f"Required: {', '.join(map(as_text, sorted(self._required)))}")
        if len(self._pages_of) > 1:
            subjects: dict[str, list[str]] = {}
            for subject, pages in self._pages_of.items():
                subjects.setdefault(", ".join(map(as_text, pages[:3])) or "none", []).append(as_text(subject))
            lines += [f"For {clip(', '.join(its), 200)}: {pages}" for pages, its in subjects.items()]
        return take_while_room(lines, lambda line: size(line) + 1, self._index_room)

    def _passages(self) -> list[dict[str, Any]]:
        return [
            {
                "path": passage.path,
                "line": passage.line,
                "text": passage.text,
                "declared": packed is self._declared.packed,
                "required": passage.path in self._required,
            }
            for packed in (self._declared.packed, self._inferred)
            for passage in packed.passages
        ]


def _declaring(pages: list[Declaration], effects: Effects) -> dict[str, list[Declaration]]:
    """By file, and for the command, the pages that say that they govern it."""
    found = {path: [page for page in pages if governs_path(page, path, effects)] for path in effects.written}
    found[_THE_COMMAND] = [page for page in pages if governs_commands(page, effects.commands)]
    return {subject: its for subject, its in found.items() if its}


def _note(unjudged: list[str]) -> list[str]:
    if not unjudged:
        return []
    return [f"Left out: inferred rules for {len(unjudged):,} more files. Ask for them by path."]
