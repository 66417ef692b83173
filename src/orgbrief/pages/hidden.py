"""Removes what a rendered Markdown page hides. Code is left alone, and lines keep their numbers."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from orgbrief.pages.hiding_attributes import is_hidden_by
from orgbrief.pages.shown_code import shown_code

# Each kind of comment: how it opens, and how it closes.
_COMMENTS = {
    "html": (r"<!--", r"--!?>|(?<=<!--)-?>"),
    "smart_html": (r"<![–—]", r"(?:--|[–—])>"),
    "obsidian": (r"%%", r"%%"),
    "liquid": (r"\{%-?\s*comment\b[^%]{0,200}%\}", r"\{%-?\s*endcomment\s*-?%\}"),
    "liquid_line": (r"\{%-?\s*#", r"%\}"),
    "liquid_never": (
        r"\{%-?\s*(?:if\s+false|unless\s+true)\s*-?%\}",
        r"\{%-?\s*(?:endif|endunless|else)\s*-?%\}",
    ),
    "kramdown": (r"\{::comment\}", r"\{:/(?:comment)?\}"),
    "go": (r"\{\{-?\s*/\*", r"\*/\s*-?\}\}"),
    "hugo": (r"\{\{[<%]\s*(?:comment|hidden)\s*[>%]\}\}", r"\{\{[<%]\s*/(?:comment|hidden)\s*[>%]\}\}"),
    "mdx": (r"\{\s*/\*", r"\*/\s*\}"),
    "jinja": (r"\{#(?![^\s{}]{0,200}(?<!#)\}|[\w-]+ [^{}#\n]{0,200}\})", r"#\}"),
    "handlebars_long": (r"\{\{!--", r"--\}\}"),
    "handlebars": (r"\{\{!", r"\}\}"),
    "erb": (r"<%(?:#|--)", r"%>"),
    "instruction": (r"<\?", r"\?>"),
    "critic": (r"\{>>", r"<<\}"),
    "pandoc": (r":::+ *\{? *\.?(?:hidden|content-hidden|comment) *\}? *(?=\n)", r"\n:::+"),
}
# Left open at the start of a line, these hide the rest of the page.
_RUN_TO_THE_END = frozenset({"html", "liquid", "kramdown"})

_ATTRIBUTES = r"""(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+"""
_LINK_DEFINITION = (
    r"\[[^\[\]\n]{0,999}\]:[ \t]*(?:#|<>|//)"
    r"""(?:\s+(?:\((?:.|\n(?!\n)){0,1000}?\)|"[^"]{0,2000}"|'[^']{0,2000}')|[ \t].*)?[ \t]*(?=\n|\Z)"""
)
_OPENER = re.compile(
    "|".join(f"(?P<{kind}>{opener})" for kind, (opener, _) in _COMMENTS.items())
    + rf"|(?P<definition>{_LINK_DEFINITION})|(?P<element><(?P<name>[A-Za-z][\w-]*+){_ATTRIBUTES}>)"
)
# Trying the many openers only where one may start is several times faster than searching for them.
_MAY_OPEN = re.compile(r"<(?!/)|\{(?!% (?!\s*(?:comment|#|if\s|unless)))|\[(?=[^\[\]\n]{0,999}\]:)|%%|:::")
_TAG = re.compile(rf"<(/?)([A-Za-z][\w-]*+){_ATTRIBUTES}>")
_NEVER_SHOWN = frozenset({"script", "style", "template"})
_WITHOUT_CONTENT = frozenset({"img", "input", "br", "hr", "link", "meta", "source", "embed"})
_NOTEBOOK_COMMAND = re.compile(r"(?<!\S)%%[a-z]")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_LINE_START = re.compile(r"(?:^|\n)[ \t>]*(?:[-*+] +)?\Z")


class Visible(NamedTuple):
    text: str
    unclosed_line: int = 0
    """The line, counted from 1, of a comment that is never closed and so hides the rest."""


def visible_text(markdown: str) -> Visible:
    finder = _Finder(markdown)
    pieces, position = [], 0
    for start, end in finder.hidden_spans():
        before, line_breaks = markdown[position:start], "\n" * markdown.count("\n", start, end)
        # Spaces that came to stand at a line's start would turn its text into code.
        if line_breaks or finder.starts_line(start) or before.endswith(" "):
            while markdown.startswith((" ", "\t"), end):
                end += 1
        if line_breaks or markdown[end : end + 1] in ("", "\n"):
            before = before.rstrip(" \t")
        pieces += [before, line_breaks]
        position = end
    return Visible("".join(pieces) + markdown[position:], finder.unclosed_line)


def with_html_unbroken(markdown: str, visible: str) -> str:
    """`visible` for a parser: a blank line would end a block of HTML where the comment did not."""
    if len(visible) == len(markdown):
        return visible
    lines = visible.split("\n")
    for number, original in enumerate(markdown.split("\n")):
        if number and original.strip() and not lines[number] and lines[number - 1].endswith(">"):
            lines[number] = original[: len(original) - len(original.lstrip())] + "<!---->"
    return "\n".join(lines)


class _Finder:
    def __init__(self, text: str) -> None:
        self._text = text
        self._next_match: dict[re.Pattern[str], re.Match[str] | None] = {}
        self.unclosed_line = 0

    def hidden_spans(self) -> list[tuple[int, int]]:
        spans, position = [], 0
        for candidate in _MAY_OPEN.finditer(self._text):
            start = candidate.start()
            if start < position or self._text[start - 1 : start] == "\\":
                continue
            opener = _OPENER.match(self._text, start)
            if not opener or (opener["element"] and not self._hides_content(opener)) or self._is_code(start):
                continue
            if end := self._end_of(opener):
                spans.append((start, end))
                position = end
        return spans

    def starts_line(self, position: int) -> bool:
        before = self._text[max(position - 40, 0) : position]
        return bool(_LINE_START.search(before if position <= 40 else f".{before}"))

    def _end_of(self, opener: re.Match[str]) -> int | None:
        """Where the hidden text ends, or None if the opener is only text."""
        kind = opener.lastgroup or ""
        if kind == "element":
            return self._end_of_element(opener)
        if kind == "definition":
            return opener.end() if self.starts_line(opener.start()) else None
        if kind == "obsidian":
            return self._end_of_obsidian_comment(opener)
        closer = self._closer(kind, opener.end())
        if kind == "liquid":
            closer = self._liquid_closers.get(opener.start(), closer)
        starts_line = self.starts_line(opener.start())
        if not closer:
            return self._rest_of_page(opener) if starts_line and kind in _RUN_TO_THE_END else None
        if not starts_line and closer.start() > self._paragraph_end(opener.end()):
            # A sentence may name the opener, and the closer then belongs to a later comment or example.
            next_opener = self._text.find(opener[0], opener.end(), closer.start())
            if next_opener >= 0 or self._is_code(closer.start()):
                return None
        return closer.end()

    @cached_property
    def _liquid_closers(self) -> dict[int, re.Match[str]]:
        """For the start of each of Liquid's comments, which nest, the tag that closes it."""
        closers, starts = {}, []
        for tag in re.finditer("({})|{}".format(*_COMMENTS["liquid"]), self._text):
            if tag[1]:
                starts.append(tag.start())
            elif starts:
                closers[starts.pop()] = tag
        return closers

    def _end_of_obsidian_comment(self, opener: re.Match[str]) -> int | None:
        """`%%` is also a doubled per cent sign, and begins a notebook's commands."""
        start = opener.start()
        if self._text[start - 1 : start].isdigit():
            return None
        closer = self._closer("obsidian", opener.end())
        while closer and self._is_code(closer.start()):
            closer = self._closer("obsidian", closer.end())
        if not closer:
            stands_alone = self.starts_line(start) and self._text.startswith("\n", opener.end())
            return self._rest_of_page(opener) if stands_alone else None
        if all(_NOTEBOOK_COMMAND.match(self._text, mark.start()) for mark in (opener, closer)):
            return None
        ends_line = not self._text[closer.end() : closer.end() + 40].partition("\n")[0].strip()
        return closer.end() if ends_line or closer.start() < self._paragraph_end(start) else None

    def _hides_content(self, tag: re.Match[str]) -> bool:
        name = tag["name"].lower()
        if name in _NEVER_SHOWN:
            return self.starts_line(tag.start()) and tag.start() in self._element_ends
        return is_hidden_by(self._text[tag.end("name") : tag.end() - 1].lower(), name)

    def _end_of_element(self, tag: re.Match[str]) -> int | None:
        name = tag["name"].lower()
        if name in _WITHOUT_CONTENT or tag[0].endswith("/>"):
            return tag.end()
        if end := self._element_ends.get(tag.start()):
            return end
        if not self.starts_line(tag.start()):
            return None  # a placeholder, such as <the hidden field>
        return self._rest_of_page(tag) if name in ("div", "section") else self._paragraph_end(tag.end())

    def _rest_of_page(self, opener: re.Match[str]) -> int:
        self.unclosed_line = self._text.count("\n", 0, opener.start()) + 1
        return len(self._text)

    def _paragraph_end(self, position: int) -> int:
        blank_line = self._search(_PARAGRAPH_END, position)
        return blank_line.start() if blank_line else len(self._text)

    def _closer(self, kind: str, position: int) -> re.Match[str] | None:
        return self._search(re.compile(_COMMENTS[kind][1]), position)

    def _search(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """Remembers the answer, so that many openers without a closer do not each read the page again."""
        known = self._next_match.get(pattern)
        if pattern not in self._next_match or (known and known.start() < position):
            self._next_match[pattern] = pattern.search(self._text, position)
        return self._next_match[pattern]

    @cached_property
    def _element_ends(self) -> dict[int, int]:
        """For the start of each element that is closed, its end."""
        ends: dict[int, int] = {}
        open_tags: dict[str, list[int]] = {}
        for tag in _TAG.finditer(self._text):
            if tag[0].endswith("/>") or self._is_code(tag.start()):
                continue
            starts = open_tags.setdefault(tag[2].lower(), [])
            if not tag[1]:
                starts.append(tag.start())
            elif starts:
                ends[starts.pop()] = tag.end()
        return ends

    @cached_property
    def _code(self) -> list[tuple[int, int]]:
        return shown_code(self._text)

    def _is_code(self, position: int) -> bool:
        nearest = bisect_right(self._code, (position, len(self._text))) - 1
        return nearest >= 0 and position < self._code[nearest][1]
