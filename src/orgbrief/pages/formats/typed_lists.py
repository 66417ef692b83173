"""Finds the lists in text that has only bullets and indents to show them, as plain text and PDF do."""

import re

from orgbrief.pages.tree import DEEPEST, Container, TreeBuilder

# Word's and LibreOffice's bullets are private characters of a symbol font.
_MARKER = re.compile(r"\s*+(?:[•·▪◦‣●○■□➢►・\uf020-\uf0ff]\s*+|[-*–o]\s++|(\d{1,3})[.)]\s++)(?=\S)")


def starts_item(text: str) -> bool:
    return bool(_MARKER.match(text))


class TypedLists:
    def __init__(self, tree: TreeBuilder, least_indent: float = 1) -> None:
        self._tree = tree
        self._least_indent = least_indent
        """How much further in a paragraph must start to lie within an item."""
        self._open: list[tuple[float, Container, Container]] = []
        """Each open list's indent, the list and its latest item."""

    def add(self, text: str, line: int, indent: float, *, is_bold: bool = False) -> None:
        """Adds a paragraph, as an item if it starts like one."""
        marker = _MARKER.match(text)
        open_list = None
        while self._open and (indent < self._open[-1][0] + self._least_indent or len(self._open) > DEEPEST):
            its_indent, its_list, item = self._open.pop()
            if marker and indent > its_indent - self._least_indent:
                self._tree.close(item)
                open_list = its_list
                break
            self._tree.close(its_list)
        if marker:
            open_list = open_list or self._tree.open_list()
            open_list.next_number = int(marker[1]) if marker[1] else None
            self._open.append((indent, open_list, self._tree.open_item()))
        self._tree.paragraph(text[marker.end() :] if marker else text, line, is_bold=is_bold)

    def close(self) -> None:
        if self._open:
            self._tree.close(self._open[0][1])
            self._open = []
