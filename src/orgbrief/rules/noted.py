"""The sections that enrichment's notes say govern a file or a command."""

from typing import NamedTuple

from orgbrief.library.catalog import Catalog
from orgbrief.library.declarations import Declaration, read_declaration
from orgbrief.library.view import View
from orgbrief.rules.matching import governs_commands, governs_file, names_some_files
from orgbrief.rules.topics import Topic


class _Section(NamedTuple):
    heading: str
    governs: Declaration


def noted_sections(view: View, topic: Topic) -> dict[str, set[str]]:
    """By page, their headings."""
    found: dict[str, set[str]] = {}
    for heading, governs in view.derived(_sections) if view.listing.notes else ():
        if governs_commands(governs, topic.commands) or (topic.path and governs_file(governs, topic.path)):
            found.setdefault(governs.path, set()).add(heading)
    return found


def _sections(catalog: Catalog) -> list[_Section]:
    sections = []
    for path in catalog.versions():
        for section in catalog.notes(path).get("sections", ()):
            values = {"applies_to": section.get("files", ()), "commands": section.get("commands", ())}
            governs, _ = read_declaration(path, values)
            # A model's "every file" is no evidence for any one of them.
            governs = governs._replace(patterns=tuple(filter(names_some_files, governs.patterns)))
            if governs.patterns or governs.commands:
                sections.append(_Section(section["heading"], governs))
    return sections
