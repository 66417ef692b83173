"""The folders that are tried: seeded subsets of the pages, each with four lengths of free context."""

import random
from collections.abc import Collection
from itertools import cycle, islice

from orgbrief.brief.contents import Contents
from orgbrief.onboarding.profile import QUESTIONS, TITLES
from orgbrief.pages.gate import Policy
from orgbrief.pages.order import CANONICAL_FILES, FREE_CONTEXT, reading_order
from orgbrief.pages.page import Page
from orgbrief.pages.parse import parse_page

SIZES = (10, 25, 55)
FREE_CONTEXT_LENGTHS = (0, 300, 1_200, 2_000)
# An ordinary profile: a median of 34 characters, a mean of 75, and 278 at most.
_ANSWER_LENGTHS = (12, 20, 150, 30, 96, 34, 28, 60, 24, 278, 18, 34, 120, 190, 32, 170, 22, 32)
_FILLER = "Stand-in words fill this answer so that only its length is measured"


def subsets(contents: Contents, gold: Collection[str], seed: int) -> list[list[str]]:
    """Each within the next. Pages with a question come first, so that small subsets have questions."""
    pages = sorted(card.path for card in contents.cards if not contents.profile_name(card.path))
    random.Random(seed).shuffle(pages)
    pages.sort(key=lambda path: path not in gold)
    return [pages[:count] for count in (*(size for size in SIZES if size < len(pages)), len(pages))]


def has_profile(contents: Contents) -> bool:
    return any(
        contents.profile_name(card.path) in CANONICAL_FILES and card.field_count for card in contents.cards
    )


def variant(contents: Contents, pages: Collection[str], free_context: int) -> Contents:
    """Those pages, the profile or else a stand-in, and a stand-in free context of that many characters."""
    texts = {FREE_CONTEXT: _filler(free_context, "Free")} if free_context else {}
    kept = set(pages)
    if has_profile(contents):
        kept.update(
            card.path for card in contents.cards if contents.profile_name(card.path) in CANONICAL_FILES
        )
    else:
        for question, length in zip(QUESTIONS, _ANSWER_LENGTHS, strict=False):
            section = f"## {question.heading}\n{_filler(length, question.key)}\n"
            texts[question.file] = texts.get(question.file, "") + section
    parsed = (parse_page(path, f"# {TITLES[path]}\n{text}", Policy()) for path, text in texts.items())
    added = {page.card.path: page for page in parsed if isinstance(page, Page)}
    cards = [*(card for card in contents.cards if card.path in kept), *(page.card for page in added.values())]
    return contents._replace(
        cards=sorted(cards, key=lambda card: reading_order(card.path)),
        profile_folders=[*contents.profile_folders, ""],
        required=[path for path in contents.required if path in kept],
        fields_of=lambda path: added[path].fields if path in added else contents.fields_of(path),
    )


def _filler(length: int, first_word: str) -> str:
    return " ".join([first_word, *islice(cycle(_FILLER.split()), length)])[: length - 1].rstrip() + "."
