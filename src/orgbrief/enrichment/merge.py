"""Checks an agent's answer against its batch, and turns it into notes."""

from collections.abc import Iterable, Mapping

from orgbrief.budget import clip
from orgbrief.enrichment.checkpoint import Assignment
from orgbrief.enrichment.protocol import NotesAnswer, PageNotes
from orgbrief.errors import OrgbriefError
from orgbrief.library.notes import Notes, SectionNotes
from orgbrief.pages.formats.markdown import read_prose
from orgbrief.pages.page import heading_key

_LINE_BYTES = 400
_MOST_ASKS, _MOST_TERMS = 20, 100


class WrongPageError(OrgbriefError):
    """An agent that answers for other pages is not to be trusted with more."""


def merged(
    answer: NotesAnswer, batch: Mapping[str, Assignment], earlier: Mapping[str, Notes]
) -> tuple[dict[str, Notes], int]:
    """The new notes by page, and how many sections' notes were for headings outside the batch."""
    answered: dict[str, PageNotes] = {}
    for page in answer.pages:
        if page.path not in batch or page.path in answered:
            fault = "twice" if page.path in answered else "which was not in its batch"
            raise WrongPageError(
                f"the agent answered for {page.path[:200]!r}, {fault}; nothing of it is written"
            )
        answered[page.path] = page
    notes, skipped = {}, 0
    for path, assigned in batch.items():
        is_split = len(assigned.headings) < assigned.section_count
        if path in answered or is_split:
            page = answered.get(path, PageNotes(path=path))
            sections = _sections(page, assigned)
            skipped += len(page.sections) - len(sections)
            notes[path] = _combined(earlier.get(path), page, sections, assigned)
    return notes, skipped


def _sections(page: PageNotes, assigned: Assignment) -> list[SectionNotes]:
    exact = set(assigned.headings.values())
    if 0 in assigned.headings:
        exact.add("")
    alike = {heading_key(heading): heading for heading in assigned.headings.values() if heading_key(heading)}

    def meant(heading: str) -> str | None:
        if heading in exact:
            return heading
        # The agent saw the heading with its markup.
        return alike.get(heading_key("".join(field.heading for field in read_prose(f"# {heading}"))))

    return [
        SectionNotes(
            heading=heading,
            asks=_lines(section.asks)[:_MOST_ASKS],
            files=_lines(section.files)[:_MOST_ASKS],
            commands=_lines(section.commands)[:_MOST_ASKS],
        )
        for section in page.sections
        if (heading := meant(section.heading)) is not None
    ]


def _combined(
    earlier: Notes | None, page: PageNotes, sections: list[SectionNotes], assigned: Assignment
) -> Notes:
    if not earlier or earlier.hash != assigned.hash or not earlier.pending:
        earlier = Notes(version=1, hash=assigned.hash, pending=[*range(assigned.section_count)])
    description = clip(page.description, _LINE_BYTES)
    order = {heading: number for number, heading in assigned.headings.items()}
    sections.sort(key=lambda section: order.get(section.heading, 0))
    return Notes(
        version=1,
        hash=assigned.hash,
        # A page's opening says best what it is about.
        description=(description if 0 in assigned.headings else "") or earlier.description or description,
        sections=[
            *earlier.sections,
            *(section for section in sections if section.asks or section.files or section.commands),
        ],
        defines=_lines([*earlier.defines, *page.defines])[:_MOST_TERMS],
        uses=_lines([*earlier.uses, *page.uses])[:_MOST_TERMS],
        pending=[number for number in earlier.pending if number not in assigned.headings],
    )


def _lines(lines: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(clip(line, _LINE_BYTES) for line in lines if line)]
