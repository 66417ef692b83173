"""Gathers running text into blocks, for readers that meet it piece by piece: Markdown, and HTML within it."""

import re

from orgbrief.pages.tree import TreeBuilder

_HAS_WORD = re.compile(r"\w")
_RULE_CHARACTERS = "|-: \n\xa0\u200b"


class Flow:
    def __init__(self, tree: TreeBuilder) -> None:
        self.tree = tree
        self.line = 0
        """Where the gathered text starts."""
        self.bold_depth = 0
        self.held = 0
        """How many cells, headings or labels are open. In one of those, no block can end."""
        self._parts: list[str] = []
        self._is_bold = True
        self._open_link: tuple[str, int, int] | None = None
        self._has_jump = self._has_own_words = False

    def write(self, text: str, line: int) -> None:
        if not self._parts:
            if not (stripped := text.lstrip()):
                return
            self.line = line + text.count("\n", 0, len(text) - len(stripped))
            text = stripped
        self._parts.append(text)
        if self._is_bold and not self.bold_depth and text.strip(" \n:："):
            self._is_bold = False
        if not self._has_own_words and _HAS_WORD.search(text):
            if self._open_link and self._open_link[0].startswith("#"):
                self._has_jump = True
            else:
                self._has_own_words = True

    def open_link(self, target: str, line: int) -> None:
        self.close_link()
        self._open_link = target, line, len(self._parts)

    def close_link(self) -> None:
        if self._open_link:
            target, line, first_part = self._open_link
            self.tree.link(target, line, "".join(self._parts[first_part:]))
            self._open_link = None

    def take(self) -> str:
        """The text so far, for a caller that makes something other than a paragraph of it."""
        self.close_link()
        text = "".join(self._parts)
        self._parts = []
        self._is_bold = True
        self._has_jump = self._has_own_words = False
        return text

    def end_block(self) -> None:
        if not self._parts:
            return
        if self.held:
            self._parts.append(" ")
            return
        is_bold = self._is_bold
        # A block that only links into its own page belongs to a table of contents.
        is_navigation = self._has_jump and not self._has_own_words
        text = self.take()
        if not is_navigation and text.strip(_RULE_CHARACTERS):
            self.tree.paragraph(text, self.line, is_bold=is_bold)
