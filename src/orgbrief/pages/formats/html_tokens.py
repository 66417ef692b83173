"""Cuts HTML into tags and text with the standard library's parser, in linear time whatever the input."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

START, END, TEXT = "start", "end", "text"

# The parser searches to the end of its input for each tag that is never finished, so those become text.
_TAG_OR_BRACKET = re.compile(
    r"""(</?[A-Za-z][^\s<>"'=\0]*+(?:\s++|=\s*+(?:"[^"<]*+"|'[^'<]*+'|"[^"\n]{0,500}+"|(?!["']))|[^<>=])*+>)"""
    r"|(<![Dd][Oo][Cc][^<>]*+>|<\?xml[^<>]*+>)|<"
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HUGE_NUMBER = re.compile(r"&(?=#\d{12})")


class Token(NamedTuple):
    kind: str
    line: int
    """Counted from 0."""
    text: str
    """A tag as it was written, or text with its entities decoded."""
    name: str = ""
    attributes: dict[str, str | None] = {}  # noqa: RUF012


def tokens_of(markup: str) -> list[Token]:
    markup = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), markup)
    tokenizer = _Tokenizer()
    tokenizer.feed(_TAG_OR_BRACKET.sub(_made_safe, _HUGE_NUMBER.sub("&amp;", markup)))
    tokenizer.close()
    return tokenizer.tokens


def _made_safe(found: re.Match[str]) -> str:
    return found[1] or ("\n" * found[2].count("\n") if found[2] else "&lt;")


class _Tokenizer(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[Token] = []

    def set_cdata_mode(self, *_: object, **__: object) -> None:
        """A stray `<script>` or `<title>` must not swallow the tags after it."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tokens.append(
            Token(START, self.getpos()[0] - 1, self.get_starttag_text() or "", tag, dict(attrs))
        )

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self.tokens.append(Token(END, self.getpos()[0] - 1, f"</{tag}>", tag))

    def handle_data(self, data: str) -> None:
        self.tokens.append(Token(TEXT, self.getpos()[0] - 1, data))
