"""A corpus is a folder with org/, questions.jsonl and, if it has any, notes.jsonl. So is this checkout."""

import json
import shutil
import tempfile
from contextlib import contextmanager

from orgbrief.bakeoff.questions import read_questions
from orgbrief.library.library import Library
from orgbrief.library.notes import Notes, write_notes
from orgbrief.search.engine import Searcher
from orgbrief.settings.values import Settings


def questions_file(corpus):
    [path] = [*corpus.glob("questions.jsonl"), *corpus.glob("examples/questions.jsonl")]
    return path


def questions_of(corpus):
    return list(read_questions(str(questions_file(corpus))).questions.values())


def notes_of(corpus):
    path = corpus / "notes.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def asks_of(corpus):
    """Each ask, with its page and heading."""
    return [
        (ask, page["file"], section["heading"])
        for page in notes_of(corpus)
        for section in page["sections"]
        for ask in section["asks"]
    ]


@contextmanager
def copy_of(corpus, use_model, only=None):
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(corpus / "org", f"{scratch}/org")
        if only:
            with open(f"{root}/.orgbriefignore", "w", encoding="utf-8") as ignored:
                ignored.writelines(["*.md\n", *(f"!/{path}\n" for path in only)])
        yield Library(root, Settings({"model": use_model}, {}), scratch=True)


def add_notes(library, corpus):
    hashes = library.call(lambda view: view.catalog.hashes())
    for page in notes_of(corpus):
        write_notes(library.root, page["file"], Notes(version=1, hash=hashes[page["file"]], **page))


def with_searcher(library, method, *arguments):
    return library.call(lambda view: method(Searcher(view), *arguments))
