"""One scan of links and terms: which section refers to which."""

import re
from collections.abc import Mapping, Sequence

from orgbrief.enrichment.plan import Section
from orgbrief.pages.links import LinkResolver
from orgbrief.pages.page import Card, Field, heading_key

_WORD = re.compile(r"\w+")
_SPELLED_OUT = re.compile(r"\w \(([A-Z][A-Z0-9]{1,7})s?\)")
_TITLE_WORDS = range(2, 7)


def scan(cards: Sequence[Card], fields_of: Mapping[str, Sequence[Field]]) -> dict[Section, set[Section]]:
    """A term is a page's title of several words, or an abbreviation, that only one section introduces."""
    fields = {Section(card.path, n): field for card in cards for n, field in enumerate(fields_of[card.path])}
    anchors = {
        (section.path, heading_key(field.heading)): section for section, field in reversed(fields.items())
    }
    definers: dict[tuple[str, ...], list[Section]] = {}
    for card in cards:
        if len(title := tuple(_WORD.findall(card.title.casefold()))) in _TITLE_WORDS:
            definers.setdefault(title, []).append(Section(card.path, 0))
    for section, field in fields.items():
        for abbreviation in set(_SPELLED_OUT.findall(f"{field.heading} {field.prose}")):
            definers.setdefault((abbreviation,), []).append(section)
    terms = {term: sections[0] for term, sections in definers.items() if len(sections) == 1}
    openings = {term[:2] for term in terms}

    resolver, references = LinkResolver(cards), {}
    for section, field in fields.items():
        written = _WORD.findall(field.prose)
        folded = [word.casefold() for word in written]
        used = {(word,) for word in written} | {
            tuple(folded[place : place + length])
            for place in range(len(folded))
            if tuple(folded[place : place + 2]) in openings
            for length in _TITLE_WORDS
        }
        targets = {terms[term] for term in used if term in terms}
        for link in field.links:
            if page := resolver.resolve(section.path, link):
                targets.add(anchors.get((page, heading_key(link.partition("#")[2])), Section(page, 0)))
        references[section] = targets - {section}
    return references
