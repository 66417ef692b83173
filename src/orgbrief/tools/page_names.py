"""The pages that go by a name, a title or a record's number."""

import re
from collections.abc import Iterable, Mapping

from orgbrief.pages.order import is_index, without_suffix
from orgbrief.pages.page import Card
from orgbrief.pages.spelling import folded

_SPACING = re.compile(r'[\s_"-]+')
_NUMBER = re.compile(r"(?P<series>[^\W\d_]{0,12})[\s_#.-]{0,3}(?P<number>\d{1,9})")
_NUMBERED_NAME = re.compile(r"(?!\d{4}-\d\d-\d\d)(?:[a-z]{1,4}[ _-]?)?(\d{1,9})(?![\d]|\.\d)")
_ANY_RECORD = ("", "adr", "decision", "record")


def named_pages(cards: Iterable[Card], short_paths: Mapping[str, str], spelled: str) -> list[str]:
    """Every page that has `spelled` as the end of its path, as its title, or as its number."""
    cards = list(cards)
    wanted = _key(spelled).strip("/")
    if not wanted:
        return []
    named = [card.path for card in cards if _goes_by(card, short_paths.get(card.path, card.path), wanted)]
    folder, _, name = wanted.rpartition("/")
    if not (number := _NUMBER.fullmatch(name)):
        return named
    series = number["series"]
    numbered = [
        card
        for card in cards
        if _number_of(card) == int(number["number"])
        and (not folder or f"/{_key(card.path).rpartition('/')[0]}".endswith(f"/{folder}"))
    ]
    # "RFC 7" is not ADR 7, and "ADR 7" is the one under adr/ where there are two.
    in_series = [card.path for card in numbered if series in _key(f"{card.path} {card.title}")]
    if not in_series and series in _ANY_RECORD:
        in_series = [card.path for card in numbered if card.number is not None]
    return list(dict.fromkeys([*named, *in_series]))


def _goes_by(card: Card, short_path: str, wanted: str) -> bool:
    if _key(card.title) == wanted:
        return True
    for path in {card.path, short_path}:
        forms = [path, without_suffix(path), path.rpartition("/")[0] if is_index(path) else ""]
        if any(f"/{_key(form)}".endswith(f"/{wanted}") for form in forms):
            return True
    return False


def _number_of(card: Card) -> int | None:
    if card.number is not None:
        return card.number
    found = _NUMBERED_NAME.match(folded(card.path.rpartition("/")[2]))
    return int(found[1]) if found else None


def _key(name: str) -> str:
    return _SPACING.sub(" ", folded(name)).strip()
