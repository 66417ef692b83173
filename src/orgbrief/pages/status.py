"""Finds what a page says of its own standing: in its header, a section, a line, a table or a banner."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from orgbrief.budget import clip
from orgbrief.pages.order import is_index, kind_of
from orgbrief.pages.page import CODE, ITEM, ROW, TABLE_HEADER, WIKI_LINK, Block, Field
from orgbrief.pages.records import STATUS_NAME, is_status_field, plain_heading
from orgbrief.pages.status_words import (
    AMENDED,
    IN_FORCE,
    SUPERSEDED,
    Statement,
    names_nobody,
    rank,
    read_statement,
)

_STATUS_KEYS = (
    "status",
    "adrstatus",
    "decisionstatus",
    "docstatus",
    "lifecycle",
    "metadatastatus",
    "paramsstatus",
)
_SUCCESSOR_KEYS = ("supersededby", "supercededby", "replacedby", "deprecatedby", "successor")
_FLAGS = ("draft", "deprecated", "archived", "obsolete", "superseded")
_YES, _NO = ("true", "yes", "on", "1", "y"), ("false", "no", "off", "0", "n", "null", "~", "")
_ABOUT_THE_PAGE = ("metadata", "meta", "documentinformation", "documentcontrol", "details", "header")
_STATUS_LINE = re.compile(
    rf"(?:^[\W\d_]{{0,8}}|[|·•;,] *)(?:{STATUS_NAME})\s*+[:：|–—-]\s*+((?:[^|·]|\|(?![^|:]*+:))*+)",
    re.IGNORECASE,
)
_BANNER = re.compile(
    r"\W*+(?:[\w ]{1,20}+[:：—–-]\W*+)?this "
    r"(?:page|document|doc|adr|rfc|record|decision|proposal|policy|guide|guidance|standard|runbook)"
    r"(?: record)? (?:is|was|has been) (?:now |an? |still an? )?(.*)",
    re.IGNORECASE | re.DOTALL,
)
_BARE_BANNER = re.compile(
    r"\W*+(?:(?:partly|partially) )?(?:super[sc]eded|deprecated|obsolete|archived|draft|amended(?= by))"
    r"(?:\W*$|[.!]\s|\s*[:—–-]?\s*(?:by|see|in favou?r)\b)",
    re.IGNORECASE,
)
_IN_TITLE = re.compile(r"^[\[(]([\w -]+)[\])]|[\[(]([\w -]+)[\])]$|^([A-Z]{3,}) ?[:-] ")
_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_REFERENCE = re.compile(r"(?:[A-Za-z]{1,5}[ #-]?)?(\d{1,5})\b")
_NAME_END = re.compile(r"[;,|\n(—–]|\.(?:\s|$)|: | - | (?:on|in|as of) \d| instead\b")
_HEADER_LINK = re.compile(r"\[\[([^\[\]|#]+)|\]\(([^()\s]+)\)")
_TOP_BLOCKS = 25
_BANNER_BLOCKS = 3


class Standing(NamedTuple):
    status: str = ""
    successor: str = ""


class _Found(NamedTuple):
    statement: Statement
    links: Sequence[str] = ()
    """Those that may lead to the successor, the likeliest first."""
    date: str = ""


def standing_of(
    path: str, title: str, header: Mapping[str, Sequence[str]], fields: Sequence[Field]
) -> Standing:
    stated = [*_in_header(header), *_in_title(title), *_at_top(path, fields), *_in_section(fields)]
    flags = [*_flags(header)]
    if all(found.statement.status == IN_FORCE for found in stated):
        stated = []  # `draft: true` is not outweighed by "Accepted"
    if not (stated := [*stated, *flags]):
        return Standing()
    best = min(stated, key=lambda found: rank(found.statement)).statement
    if best.status == IN_FORCE:
        return Standing()
    named = [found for found in stated if found.statement.successor]
    successors = [_successor(path, found) for found in named]
    successor = next((name for name in successors if kind_of(name)), successors[0] if successors else "")
    if best.status == AMENDED and not successor:
        return Standing()
    return Standing(f"partly {best.status}" if best.is_partial else best.status, successor)


def _by_plain_key(header: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    return {"".join(filter(str.isalpha, key)): values for key, values in header.items()}


def _in_header(header: Mapping[str, Sequence[str]]) -> Iterator[_Found]:
    values = _by_plain_key(header)
    texts = [text for key in _STATUS_KEYS for text in values.get(key, ())[:5]]
    texts += [
        f"superseded by {text}"
        for key in _SUCCESSOR_KEYS
        for text in values.get(key, ())[:5]
        if not names_nobody(text)
    ]
    for text in texts:
        if statement := read_statement(text):
            links = [WIKI_LINK + wiki if wiki else target for wiki, target in _HEADER_LINK.findall(text)]
            yield _Found(statement, links or [word for word in text.split() if kind_of(word)])


def _flags(header: Mapping[str, Sequence[str]]) -> Iterator[_Found]:
    """`deprecated:` may also give a date or a reason."""
    for flag in _FLAGS:
        for value in header.get(flag, ())[:1]:
            if value.casefold() in _YES or (flag != "draft" and value.casefold() not in _NO):
                yield _Found(Statement(flag))


def _in_title(title: str) -> Iterator[_Found]:
    """As in "Old deploys (deprecated)". "Expenses (rejected)" may be a page about rejected expenses."""
    if marked := _IN_TITLE.search(title):
        statement = read_statement(marked[marked.lastindex or 0])
        if statement and statement.status in (*_FLAGS, SUPERSEDED):
            yield _Found(statement)


def _at_top(path: str, fields: Sequence[Field]) -> Iterator[_Found]:
    """Before the first section, or in a first section that describes the document."""
    for place, field in enumerate(fields[:3]):
        is_title = not any(earlier.level for earlier in fields[:place]) and (
            field.level <= 1 or not any(later.level <= field.level for later in fields[place + 1 :])
        )
        if status_line := _STATUS_LINE.match(field.heading):
            yield from _read(status_line[1], field, field.line)
        if not is_title and plain_heading(field) not in _ABOUT_THE_PAGE:
            continue
        lines = [found for block in field.blocks[:_TOP_BLOCKS] for found in _status_lines(block, field, path)]
        if len(lines) == 1 or len({found.statement.status for found in lines}) == 1:
            yield from lines  # several that differ are about things that the page lists
        yield from _banners(field)


def _status_lines(block: Block, field: Field, path: str) -> Iterator[_Found]:
    parent = field.blocks[block.parent] if block.parent >= 0 else None
    if block.kind == CODE or (parent and parent.kind == ITEM):
        return
    if parent and block.kind == ROW and parent.kind == TABLE_HEADER and not is_index(path):
        is_only_row = sum(other.parent == block.parent for other in field.blocks[: 2 * _TOP_BLOCKS]) == 1
        for name, value in zip(parent.text.split("|"), block.text.split("|"), strict=False):
            if is_only_row and re.fullmatch(STATUS_NAME, name.strip(), re.IGNORECASE):
                yield from _read(value, field, block.line)
    elif parent and re.fullmatch(rf"(?:{STATUS_NAME}):?", parent.text, re.IGNORECASE):
        yield from _read(block.text, field, block.line)
    if block.kind in (ROW, TABLE_HEADER) and block.text.count("|") > 3:
        return
    for number, line in _lines(block):
        if _names_status(line) and (stated := _STATUS_LINE.search(line[:300])):
            yield from _read(stated[1], field, number)


def _names_status(line: str) -> bool:
    """A quick test that saves most lines the search."""
    return not line.isascii() or "sta" in line.lower()


def _banners(field: Field) -> Iterator[_Found]:
    for place, block in enumerate(field.blocks[:_TOP_BLOCKS]):
        if block.kind == CODE or (block.parent >= 0 and field.blocks[block.parent].kind == ITEM):
            continue
        if banner := _BANNER.match(block.text):
            yield from _read(banner[1], field, block.line)
        for number, line in _lines(block):
            names_successor = re.match(r"\W*super[sc]eded[ -]by\s*[:|]", line, re.IGNORECASE)
            is_alone = (
                place < _BANNER_BLOCKS and block.kind not in (ROW, TABLE_HEADER) and number == block.line
            )
            is_label = line.endswith(":")  # "Deprecated:" is about the list or box that follows
            if names_successor or (is_alone and not is_label and _BARE_BANNER.match(line)):
                yield from _read(line, field, number)


def _in_section(fields: Sequence[Field]) -> Iterator[_Found]:
    """A page with several such sections is a log of decisions, and has no one status."""
    sections = [place for place, field in enumerate(fields) if is_status_field(field)]
    if len(sections) != 1:
        return
    section = fields[sections[0]]
    if sum(0 < field.level < section.level for field in fields) > 1:
        return  # it is the status of one of the page's subjects
    history = [
        found
        for block in section.blocks[:_TOP_BLOCKS]
        if block.kind not in (CODE, TABLE_HEADER)
        for number, line in _lines(block)
        for found in _read(line, section, number)
    ]
    if len(history) > 1 and all(found.date for found in history):
        yield max(reversed(history), key=lambda found: found.date)
    elif len({found.statement.status for found in history}) < 3:  # more are a list of the possible ones
        yield from history
        yield from _banners(section._replace(blocks=section.blocks[:_BANNER_BLOCKS]))


def _lines(block: Block) -> Iterator[tuple[int, str]]:
    """A line that is wrapped after "by" is joined to the next."""
    lines = block.text[:2000].split("\n")[:_TOP_BLOCKS]
    for place, line in enumerate(lines):
        goes_on = line.endswith((" by", " of")) and place + 1 < len(lines)
        yield block.line + place, f"{line} {lines[place + 1]}" if goes_on else line


def _read(text: str, field: Field, line: int) -> Iterator[_Found]:
    if statement := read_statement(text):
        near = [
            target for target, first in field.links.items() if line <= first <= line + 1 and target[:1] != "#"
        ]
        date = _ISO_DATE.search(text)
        yield _Found(statement, near, date[0] if date else "")


def _successor(path: str, found: _Found) -> str:
    """The path that the statement links to; else the name that it gives."""
    words = found.statement.successor.strip(" *`\"'[]")
    reference = _REFERENCE.match(words)
    pages = [link for link in found.links if ":" not in link.removeprefix(WIKI_LINK)]
    if reference and len(pages) > 1:
        pages = [link for link in pages if re.search(rf"(?<!\d)0*{int(reference[1])}(?!\d)", link)]
    if pages and pages[0].startswith(WIKI_LINK):
        return clip(pages[0].removeprefix(WIKI_LINK).partition("#")[0], 100)
    if pages:
        target = unquote(pages[0].partition("#")[0])
        return clip(posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/"), 200)
    if reference and not reference[0].isdigit():
        return reference[0]
    return clip(_NAME_END.split(words)[0].strip(" *`\"'[]"), 80)
