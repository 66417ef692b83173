"""Keeps Markdown from being taken for raw HTML where its writer did not mean that."""

import re

from orgbrief.pages.code_spans import Code
from orgbrief.pages.formats.container_marks import ADDED_BREAK

# At the start of a line, Markdown reads these as raw HTML up to their end, or else to the end of the page.
_OPENER = re.compile(r"<(?:(script|style|pre|textarea)(?=[\s>])|\?|!\[CDATA\[|![A-Z])", re.IGNORECASE)
_BOX_BEFORE_TEXT = re.compile(
    r"</?(?:details|div|aside|section|center|(?<=/)summary|(?<=/)table)\b[^<>\n]*+>"
    r"(?=[ \t]*+\n {0,3}+[^\s<>])"
)


def without_stray_openers(markdown: str) -> str:
    """So that "<script> tags are banned" swallows nothing. Real scripts must be gone already."""
    code = Code(markdown)
    last_end = markdown.lower().rfind("</pre>") if "<pre" in markdown or "<PRE" in markdown else -1

    def escaped(opener: re.Match[str]) -> str:
        is_closed = (opener[1] or "").lower() == "pre" and opener.start() < last_end
        before = markdown[max(opener.start() - 4, 0) : opener.start()]
        is_indented_code = before == "    " or before.endswith("\t")
        return (
            opener[0] if is_closed or is_indented_code or opener.start() in code else f"&lt;{opener[0][1:]}"
        )

    return _OPENER.sub(escaped, markdown)


def with_markdown_in_boxes(markdown: str) -> str:
    """Adds the empty line that Markdown needs after `<details>` or `<div>`, and MDX and Kramdown do not."""
    code = Code(markdown)
    return _BOX_BEFORE_TEXT.sub(lambda tag: tag[0] if tag.start() in code else tag[0] + ADDED_BREAK, markdown)
