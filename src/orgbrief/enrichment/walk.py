"""One walk over a folder's pages. An agent command and the skill drive the same one."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from orgbrief.enrichment import checkpoint, plan, protocol, references
from orgbrief.enrichment.checkpoint import Assignment
from orgbrief.enrichment.merge import merged
from orgbrief.enrichment.notes_store import NotesStore
from orgbrief.enrichment.plan import Batch, Unit
from orgbrief.library.library import Library
from orgbrief.library.notes import Notes
from orgbrief.library.notes_audit import takes_notes
from orgbrief.library.view import View
from orgbrief.pages.gate import OTHER_SCOPE
from orgbrief.pages.page import Page
from orgbrief.runtime.digest import content_hash
from orgbrief.sources.source import CORRECTIONS

SECTIONS, LAYERS = "sections", "layers"
_MOST_KNOWN_TERMS = 200


class Task(NamedTuple):
    request: dict[str, Any]
    assigned: dict[str, Assignment]


class _Sections(NamedTuple):
    """A page as the agent is sent it. One that is not served has no hash and no texts."""

    file_status: object
    hash: str = ""
    texts: Sequence[str] = ()


class Walk:
    def __init__(self, library: Library, mode: str | None, window: int) -> None:
        """With no `mode`, that of the walk under way."""
        self.library = library
        self.window = window
        self.checkpoint = checkpoint.load(library, mode)
        self.skipped_notes = 0
        self._open: dict[str, _Sections] = {}
        library.call(self._look)

    def units(self) -> list[Unit]:
        """What is still to do, in reading order."""
        found = []
        for card in self.cards:
            notes, fields = self.notes.get(card.path), self._fields[card.path]
            if card.field_count and self.checkpoint.cursor.get(card.path) != self._hashes[card.path]:
                pending = set(range(len(fields))).intersection(notes.pending if notes else range(len(fields)))
                found += plan.units_of(card.path, fields, pending, self.window)
        return found

    def layers(self) -> list[list[Batch]]:
        """The batches of one layer do not wait for each other."""
        if self.checkpoint.mode == LAYERS:
            return plan.layers_of(self.units(), self.references, self.window)
        return [plan.batches_of(self.units(), self.window)]

    @cached_property
    def references(self) -> plan.References:
        return references.scan(self.cards, self._fields)

    def task(self, batch: Batch) -> Task:
        """Each page is read again through the gate. One that has changed waits for the next run."""
        numbers: dict[str, list[int]] = {}
        for path, number in batch:
            numbers.setdefault(path, []).append(number)
        texts, assigned = {}, {}
        # A long page spans many batches, and is parsed again only if its file has changed meanwhile.
        self._open = {path: self._sections_of(path) for path in numbers}
        for path, page in self._open.items():
            if page.hash == self._hashes[path]:
                present = sorted(number for number in numbers[path] if number < len(page.texts))
                headings = {number: self._fields[path][number].heading for number in present}
                assigned[path] = Assignment(hash=page.hash, headings=headings, section_count=len(page.texts))
                texts[path] = "\n".join(page.texts[number] for number in present)
        return Task(protocol.notes_task(texts, self._known_terms(batch)), assigned)

    def accept(self, output: str, assigned: dict[str, Assignment]) -> None:
        """Writes a batch's notes, and moves the cursor past the pages that the agent left out."""
        notes, skipped = merged(protocol.read_answer(output, protocol.NotesAnswer), assigned, self.notes)
        for path in notes:
            self._store.check(path)  # any refusal comes before the first write
        self.store({path: page for path, page in notes.items() if self._hashes.get(path) == page.hash})
        self.skipped_notes += skipped
        if left_out := {path: part.hash for path, part in assigned.items() if path not in notes}:
            self.checkpoint.cursor |= left_out
            self.save()

    def store(self, notes: dict[str, Notes]) -> None:
        for path, page in notes.items():
            if page != self.notes.get(path):
                self._store.write(path, page)
                self.notes[path] = page

    def save(self) -> None:
        checkpoint.save(self.library, self.checkpoint)

    def tidy(self) -> int:
        """Removes the notes of pages that are withheld or gone, and returns how many."""
        return self._store.tidy(self.notes)

    def _look(self, view: View) -> None:
        catalog, library = view.catalog, view.library
        writable = [each for each in library.sources if takes_notes(each) and os.access(each.root, os.W_OK)]
        self.passed_over = [
            each for each in library.sources if each not in writable and each.kind != CORRECTIONS
        ]
        """The sources that get no notes from here."""
        self.cards = [card for card in catalog.cards() if library.source_of(card.path) in writable]
        # Terms that are bound to another scope's page hold for that scope's readers.
        self.withheld = {path for path, reason in catalog.withheld().items() if reason == OTHER_SCOPE}
        self._store = NotesStore(view)
        self._hashes = catalog.hashes()
        self._fields = {card.path: catalog.fields(card.path) for card in self.cards}
        stored = ((card.path, catalog.notes(card.path)) for card in self.cards)
        self.notes = {path: Notes.model_validate(notes) for path, notes in stored if notes}

    def _sections_of(self, path: str) -> _Sections:
        try:
            status = os.stat(self.library.file_of(path))
        except OSError:
            return _Sections(None)
        file_status = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if path in self._open and self._open[path].file_status == file_status:
            return self._open[path]
        (page,) = self.library.load([path])
        if not isinstance(page, Page):
            return _Sections(file_status)
        lines = page.text.split("\n")
        starts = [0, *(field.line - 1 for field in page.fields[1:]), len(lines)]
        texts = ["\n".join(lines[start:end]) for start, end in pairwise(starts)]
        return _Sections(file_status, content_hash(page.text), texts[: len(page.fields)])

    def _known_terms(self, batch: Batch) -> list[str]:
        if self.checkpoint.mode != LAYERS:
            return []
        pages = {target.path for section in batch for target in self.references.get(section, ())}
        return sorted({term for path in pages & self.notes.keys() for term in self.notes[path].defines})[
            :_MOST_KNOWN_TERMS
        ]
