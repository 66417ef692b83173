"""Keeps a tag that is only named, as in "<script> tags are banned", from swallowing the page after it."""

import re

from orgbrief.pages.code_spans import Code

# At the start of a line, Markdown reads these as raw HTML up to their end, or else to the end of the page.
_OPENER = re.compile(r"<(?:(script|style|pre|textarea)(?=[\s>])|\?|!\[CDATA\[|![A-Z])", re.IGNORECASE)


def without_stray_openers(markdown: str) -> str:
    """For text whose scripts and styles are gone already: what is left of their tags is text."""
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
