"""Reads corrections from their pages, and finds the text that each overrides."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from orgbrief import limits
from orgbrief.budget import clip
from orgbrief.corrections.correction import Correction, Target
from orgbrief.errors import RefusedError
from orgbrief.pages.page import Field
from orgbrief.sources.corrections import TEAM_FOLDER
from orgbrief.sources.source import CORRECTIONS, source_of

if TYPE_CHECKING:
    from orgbrief.library.catalog import Catalog
    from orgbrief.sources.listing import Listing

PAGE_TYPE = "correction"
"""The `type` that makes a page in a corrections/ folder a correction."""

PREFIX_KEY = "overrides_in"
"""In the header: the start of the overridden page's path that names its source, such as "handbook/"."""

TITLE, HEADING = "Correction", "What holds now"
"""Right under a page's title, the text could be taken for a mark such as "Private". So it has a heading."""

Header = Mapping[str, Sequence[str]]


def pages_in_correction_folders(listing: Listing) -> list[str]:
    folders = tuple(
        source.prefix if source.kind == CORRECTIONS else f"{source.prefix}{TEAM_FOLDER}/"
        for source in listing.sources
    )
    return [path for path in listing.pages if path.startswith(folders)]


def read_corrections(catalog: Catalog) -> list[Correction]:
    """Those in force, the newest first."""
    visible = catalog.versions()
    corrections = []
    for path in pages_in_correction_folders(catalog.listing):
        if path not in visible or catalog.card(path).is_dead:
            continue
        correction = correction_of(path, catalog.header(path), catalog.fields(path))
        if correction:
            corrections.append(correction._replace(target=_target_of(correction, catalog, visible)))
    overridden = {each.target.path for each in corrections if each.target and each.target.path != each.path}
    return newest_first(each._replace(is_corrected=each.path in overridden) for each in corrections)


def correction_of(path: str, header: Header, fields: Sequence[Field]) -> Correction | None:
    """None for a page that does not call itself a correction, or has no text."""
    blocks = [block for field in fields for block in field.blocks]
    if not blocks or _first(header, "type").casefold() != PAGE_TYPE:
        return None
    lines = []
    for field in fields:
        if field.heading not in ("", TITLE, HEADING):
            lines.append(field.heading)
        lines += [block.text for block in field.blocks]
    text = clip("\n".join(lines), limits.CORRECTION_BYTES)
    return Correction(path, blocks[0].line, _saved(_first(header, "date")), text, _first(header, "overrides"))


def newest_first(corrections: Iterable[Correction]) -> list[Correction]:
    return sorted(corrections, key=lambda correction: (correction.saved, correction.path), reverse=True)


def _first(header: Header, key: str) -> str:
    return next(iter(header.get(key, ())), "").strip()


def _saved(date: str) -> str:
    from orgbrief.pages.dates import iso_date

    try:
        day = iso_date(date) if date else ""
    except ValueError:
        return ""
    return date if date.startswith(day) else day


def _target_of(correction: Correction, catalog: Catalog, visible: Mapping[str, str]) -> Target | None:
    address = correction.overrides
    ends = [len(address), *(place for place, character in enumerate(address[:1000]) if character == "#")]
    for end in ends if address else ():
        if path := _page_meant(address[:end], correction.path, catalog, visible):
            return _section_of(path, address[end + 1 :].strip(), catalog.fields(path))
    return None


def _page_meant(path: str, correction_path: str, catalog: Catalog, visible: Mapping[str, str]) -> str | None:
    """A named source corrects only its own pages. The user and the repository can correct any."""
    sources = catalog.listing.sources
    home = source_of(sources, correction_path)
    if home.prefix and home.kind != CORRECTIONS:
        candidates = [home.prefix + path]
    elif path in catalog.listing.pages:
        candidates = [path]
    else:
        # The same handbook may be the first folder in one project, and a named source in another.
        prefix = _first(catalog.header(correction_path), PREFIX_KEY)
        is_still_there = prefix and any(source.prefix == prefix for source in sources)
        candidates = [] if is_still_there else [each.prefix + path.removeprefix(prefix) for each in sources]
    found = [page for page in candidates if page in visible]
    return found[0] if len(found) == 1 else None


def _section_of(path: str, heading: str, fields: Sequence[Field]) -> Target:
    """Where the heading is gone, the correction holds for the whole page rather than for nothing."""
    from orgbrief.pages.sections import section_lines

    try:
        first_line, line_after = section_lines(fields, heading) if heading else (0, None)
    except RefusedError:
        return Target(path)
    return Target(path, heading, first_line, line_after and line_after - 1)
