"""Finds and replaces one answer in a profile file's text, and leaves the rest as it is."""

import re
from typing import NamedTuple

from orgbrief.onboarding.profile import QUESTIONS, TITLES, Question
from orgbrief.pages.escaping import quoted, unquoted
from orgbrief.pages.formats.markdown import read_prose
from orgbrief.pages.frontmatter import read_header
from orgbrief.pages.gate import Policy, why_withheld
from orgbrief.pages.order import FREE_CONTEXT
from orgbrief.pages.page import heading_key


class _Section(NamedTuple):
    name: str
    level: int
    start: int
    text_start: int
    end: int


def answer_in(text: str, question: Question) -> str:
    section = _find(_sections(text), question)
    return unquoted("\n".join(text.split("\n")[section.text_start : section.end]).strip()) if section else ""


def with_answer(text: str, question: Question, answer: str) -> str:
    if not text[read_header(text).end :].strip():
        text = _joined(text, f"# {TITLES[question.file]}")
    lines, sections = text.split("\n"), _sections(text)
    if section := _find(sections, question):
        before, after = "\n".join(lines[: section.text_start]), "\n".join(lines[section.end :])
        placed = _joined(before, quoted(answer), after)
        # Straight under the title, an answer such as "private: true" would be a mark on the page itself.
        if section.level <= 1 and _is_withheld(placed) and not _is_withheld(before):
            return _joined(before, f"## {question.heading}", quoted(answer), after)
        return placed
    following = [other for other in QUESTIONS[QUESTIONS.index(question) :] if other.file == question.file]
    place = min((found.start for other in following if (found := _find(sections, other))), default=len(lines))
    added = f"## {question.heading}\n\n{quoted(answer)}"
    return _joined("\n".join(lines[:place]), added, "\n".join(lines[place:]))


def _is_withheld(text: str) -> bool:
    return bool(why_withheld(read_header(text), Policy()))


def _joined(*parts: str) -> str:
    return "\n\n".join(part.rstrip("\n") for part in parts if part.strip()) + "\n"


def _find(sections: list[_Section], question: Question) -> _Section | None:
    """Under its heading. The free context is otherwise the text that its file opens with."""
    named = [section for section in sections if section.name == _name(question.heading)]
    if question.file == FREE_CONTEXT:
        named.sort(key=lambda section: section.level != 2)  # the title has the same name
        named += [section for section in sections[:1] if section.level <= 1]
    return named[0] if named else None


def _name(heading: str) -> str:
    return heading_key(heading.replace("&", "and"))


def _sections(text: str) -> list[_Section]:
    """Each reaches to the next heading of any level, so a subsection is no part of an answer."""
    body_start = read_header(text).end
    fields = read_prose(text[body_start:], text.count("\n", 0, body_start) + 1)
    lines, sections = text.split("\n"), []
    for field, end in zip(fields, [*(field.line - 1 for field in fields[1:]), len(lines)], strict=False):
        text_start = field.line if field.level else field.line - 1
        if field.level and not lines[field.line - 1].lstrip(" >").startswith("#"):  # it is underlined
            underlines = (n for n in range(field.line, end) if re.fullmatch(r"\s*(=+|-+)\s*", lines[n]))
            text_start = next(underlines, field.line - 1) + 1
        sections.append(_Section(_name(field.heading), field.level, field.line - 1, text_start, end))
    return sections
