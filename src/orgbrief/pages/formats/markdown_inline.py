"""Turns the Markdown parser's events within a block into text: links, images, emphasis and struck words."""

from typing import Any

from orgbrief.pages.formats.flow import Flow
from orgbrief.pages.page import WIKI_LINK

INLINE_TAGS = frozenset({"Link", "Image", "Emphasis", "Strong", "Strikethrough"})


class Source:
    """The text as the parser counts it, in bytes."""

    def __init__(self, text: str, first_line: int) -> None:
        self.bytes = text.encode()
        self.line = first_line
        """The last that was asked for."""
        self._offset = 0
        self._has_added_breaks = "\r" in text

    def line_at(self, offset: int) -> int:
        """It only goes forward, so that a page is counted through once."""
        if offset > self._offset:
            self.line += self.bytes.count(b"\n", self._offset, offset)
            if self._has_added_breaks:
                self.line -= self.bytes.count(b"\r\n", max(self._offset - 1, 0), offset)
            self._offset = offset
        return self.line

    def without_added_breaks(self, text: str, start: int, end: int) -> str:
        """`text` is what the parser made of these bytes, in which it writes all line breaks alike."""
        if not self._has_added_breaks:
            return text
        is_added = (line.endswith(b"\r") for line in self.bytes[start:end].split(b"\n"))
        *lines, last = text.split("\n")
        return "".join(line + (" " if next(is_added, False) else "\n") for line in lines) + last


class InlineReader:
    def __init__(self, source: Source, flow: Flow) -> None:
        self._source, self._flow = source, flow
        self.skip_until = 0
        """The end of a callout's first line, which has become its label."""
        self._verbatim: list[str] | None = None
        self._images: list[dict[str, Any]] = []

    def write(self, text: str, offset: int) -> None:
        if self._verbatim is not None:
            self._verbatim.append(text)
        elif offset >= self.skip_until:
            self._flow.write(text, self._source.line_at(offset))

    def is_shown(self, offset: int) -> bool:
        return not self._images and offset >= self.skip_until

    def start_verbatim(self) -> None:
        """Sets text aside: that of code, of an HTML block, or of an image's description."""
        self._flow.is_running = False
        self._verbatim = []

    def take_verbatim(self) -> str:
        text, self._verbatim = "".join(self._verbatim or ()), None
        return text

    def tag(self, tag: str, detail: Any, opens: bool, start: int, end: int) -> None:
        flow = self._flow
        if tag == "Image":
            self._image(detail, opens, start)
        elif not self.is_shown(start):
            return
        elif tag == "Link":
            if not opens:
                flow.close_link()
            elif detail["link_type"] != "Email":
                flow.open_link(_target(detail), self._source.line_at(start))
        elif tag == "Strikethrough":
            (flow.open_strike if opens else flow.close_strike)()
        elif _is_literal(self._source.bytes, start, end):
            self.write(chr(self._source.bytes[start]) * (2 if tag == "Strong" else 1), start)
        elif tag == "Strong":
            flow.bold_depth += 1 if opens else -1

    def _image(self, image: Any, opens: bool, offset: int) -> None:
        if opens:
            if not self._images:
                self.start_verbatim()
            self._images.append(image)
            return
        image = self._images.pop()
        if self._images:
            return
        description, line = self.take_verbatim(), self._source.line_at(offset)
        if _is_wiki(image) and "." not in image["dest_url"][-5:]:  # `![[An embedded page]]`
            self._flow.tree.link(_target(image), line)
            self._flow.write(description, line)
        else:
            self._flow.image(description or image["title"], image["dest_url"], line)


def _is_wiki(link: dict[str, Any]) -> bool:
    return type(link["link_type"]) is dict


def _target(link: dict[str, Any]) -> str:
    target: str = link["dest_url"]
    return WIKI_LINK + target if _is_wiki(link) else target


def _is_literal(source: bytes, start: int, end: int) -> bool:
    """Whether what Markdown takes for emphasis is `2*3*4` or `__init__.py`."""
    before, mark, after = source[start - 1 : start], source[start : start + 2], source[end : end + 2]
    if mark == b"__":
        return after[:1] == b"(" or (after[:1] == b"." and after[1:].islower())
    return before.isalnum() and after[:1].isalnum() and mark != b"**"
