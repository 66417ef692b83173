"""Marks the containers that Markdown's dialects write with fences or indentation, and unindents their text.

Those are `:::warning` (Docusaurus, VitePress, Pandoc, MyST), `!!! note` and `=== "Tab"` (MkDocs), `/// note`,
a code fence such as ```{warning}, Kramdown's `{: .warning }`, docsify's `!>`, and lines that start a tab.
"""

import re

from orgbrief.pages.formats import container_marks as marks
from orgbrief.pages.formats.container_lines import directive_label, is_prose_fence, tab_name, title_in

# A quick test that saves most pages the work.
_MAY_OPEN = re.compile(
    r"\n[ \t>*+\d.)-]*+(?::::|///|![!>]|\?\?\?|===|[`~]{3,}+ *+(?:\{|ad)|\{[:.s]|#++ \[[^\]\n]*+\]\(#tab/"
    r"|<\?orgbrief-)"
)
_LINE_OR_QUOTE = re.compile(r"([ \t]*+>.*+(?:\n[ \t]*+>.*+)*+|.*+)\n")
_QUOTE_MARK = re.compile(r"^[ \t]*+> ?", re.MULTILINE)
_DEEPEST_QUOTE = 8
_FENCED = re.compile(r"(:{3,}+|/{3,}+(?= |$))[ \t]*+(.*)")
_INDENTED = re.compile(r"""(?:!!!|\?\?\?)\+?[ \t]*+([A-Za-z][\w-]*+)(.*)|===[+!]*+[ \t]++(["'].*)""")
_CODE_FENCE = re.compile(r"(`{3,}+(?![^`]*+`)|~{3,}+)[ \t]*+(.*)")
_ATTRIBUTES = re.compile(r"\{[^{}]*+\}")
_NEXT_TAB = "the next tab"
_ENDS_OF_TABS = ("::EndTabs", "---", "***")
_PLACEMENT = re.compile(r"^\s*(?:inline(?: end)?\b)?")


class _Open:
    def __init__(self, closer: str, indent: int, removed: int) -> None:
        self.closer = closer
        """The line that ends it; "" where the end of its indentation does."""
        self.indent = indent
        """Of its opening line, in the page."""
        self.removed = removed
        """How much indentation its lines lose. Its first line of text sets that."""
        self.is_measured = False
        self.holds_tabs = False


def marked(text: str, quote_depth: int = 0) -> str:
    if quote_depth > _DEEPEST_QUOTE or not _MAY_OPEN.search(f"\n{text}"):
        return text
    return _Marker(quote_depth).mark(text)


class _Marker:
    def __init__(self, quote_depth: int) -> None:
        self._quote_depth = quote_depth
        self._lines: list[str] = []
        self._open: list[_Open] = []
        self._code_fence = ""
        self._block_start = 0
        """The first line after the last blank one."""
        self._ends_at_blank = False

    def mark(self, text: str) -> str:
        for line in _LINE_OR_QUOTE.findall(f"{text}\n"):
            if line.lstrip(" \t").startswith(">") and not self._code_fence:
                self._take_quote(line)
            else:
                self._take_lines(line)
        return "\n".join(self._lines)

    def _take_quote(self, quote: str) -> None:
        """What is quoted is a page of its own, with its own indentation."""
        quoted = _QUOTE_MARK.sub("", quote)
        changed = marked(quoted, self._quote_depth + 1)
        if changed != quoted:
            prefix = quote[: quote.index(">")] + "> "
            quote = prefix + changed.replace("\n", f"\n{prefix}")
        self._take_lines(quote)

    def _take_lines(self, lines: str) -> None:
        for line in lines.split("\n"):
            content = line.lstrip(" \t")
            if content.strip():
                self._take(content, len(line[: len(line) - len(content)].expandtabs(4)))
                continue
            if self._ends_at_blank:
                self._add_close(self._lines[-1])
                self._ends_at_blank = False
            self._lines.append(line)
            self._block_start = len(self._lines)

    def _take(self, content: str, indent: int) -> None:
        while self._open and not self._open[-1].closer and indent <= self._open[-1].indent:
            if not self._open[-1].is_measured and content != marks.CLOSE and not _INDENTED.match(content):
                self._ends_at_blank = True  # its text was not indented
                self._open.pop()
                break
            ended = self._open.pop()
            self._code_fence = ""
            self._add_close(self._margin(ended.indent))
        if self._open and not self._open[-1].is_measured:
            self._open[-1].removed += max(indent - self._open[-1].indent, 0)
            self._open[-1].is_measured = True
        if self._code_fence or content[0] == ">":
            if (
                self._code_fence
                and content.startswith(self._code_fence)
                and not content.strip().strip(self._code_fence[0])
            ):
                self._code_fence = ""
            self._lines.append(self._margin(indent) + content)
            return
        bullet = marks.prefix_of(content)
        margin, rest = self._margin(indent), content[len(bullet) :]
        ending = "\r" if rest.endswith("\r") else ""
        rest = rest.removesuffix("\r")
        if tab := self._next_tab(rest.strip(), indent):
            self._lines.append(margin + marks.opening(tab) + ending)
            return
        if rest.strip() == marks.CLOSE:  # a tag's end also ends what was left open within it
            while self._open and self._open[-1].closer != marks.CLOSE:
                self._add_close(self._margin(self._open.pop().indent))
        if self._closes(rest.strip()):
            margin, rest = self._margin(self._open.pop().indent), marks.CLOSE
        elif rest and rest[0] in ":/!?=`~<{" and ">" not in bullet:
            rest = self._opened(rest, indent + len(bullet))
        self._lines.append(margin + bullet + rest + ending)

    def _next_tab(self, content: str, indent: int) -> str:
        """Closes a tab that the line ends without saying so. Returns the name of one that it starts."""
        is_in_tab = bool(self._open) and self._open[-1].closer == _NEXT_TAB
        name = tab_name(content, is_in_a_set=is_in_tab or any(box.holds_tabs for box in self._open[-1:]))
        if is_in_tab and (name or content in _ENDS_OF_TABS or self._closes(content, depth=2)):
            self._add_close(self._margin(self._open.pop().indent))
        if name:
            self._push(_NEXT_TAB, indent)
        return name

    def _closes(self, content: str, depth: int = 1) -> bool:
        closer = self._open[-depth].closer if len(self._open) >= depth else ""
        if closer.startswith(":"):
            return content.startswith(":::") and (
                not content.strip(":") or content.rstrip(":").endswith("-end")
            )
        return closer not in ("", _NEXT_TAB) and content == closer

    def _opened(self, content: str, indent: int) -> str:
        """The mark for the container that the line opens; else the line."""
        if content.startswith(marks.OPEN_PREFIX):
            self._push(marks.CLOSE, indent)
            return content
        if fence := _CODE_FENCE.match(content):
            if not is_prose_fence(fence[2]):
                self._code_fence = fence[1]
                return content
            self._push(fence[1], indent)
            return marks.opening(directive_label(fence[2]))
        if fenced := _FENCED.match(content):
            name = fenced[2].strip()
            if name.endswith(":::") and "=" in name:
                return title_in(name)
            if name.endswith(":::") and name.strip(": ").count(" "):
                return directive_label(name.strip(": "))
            if not name:
                return ""
            self._push(fenced[1], indent)
            self._open[-1].holds_tabs = "tabs" in name
            return marks.opening(directive_label(name.rstrip(": ")))
        if indented := _INDENTED.match(content):
            self._push("", indent)
            title = _PLACEMENT.sub("", indented[2] or indented[3] or "").strip().strip("\"'")
            return marks.opening(marks.label_of(indented[1] or "", title))
        if _ATTRIBUTES.fullmatch(content.rstrip()) and (kind := marks.admonition_in(content)):
            return self._kramdown(marks.opening(marks.label_of(kind, "")))
        if content.startswith("!> ") and not indent and not self._ends_at_blank:
            self._ends_at_blank = True
            return marks.opening("Warning") + marks.ADDED_BREAK + content.removeprefix("!> ")
        return "" if content.rstrip() in ("::Tabs", "::EndTabs") else content

    def _kramdown(self, mark: str) -> str:
        """The class is for the block that it touches: the one before it, or else the one after."""
        if self._block_start >= len(self._lines) or self._lines[-1].lstrip().startswith("#"):
            self._ends_at_blank = True
            return mark
        first = self._lines[self._block_start]
        margin = first[: len(first) - len(first.lstrip())]
        self._lines[self._block_start] = margin + mark + marks.ADDED_BREAK + first
        self._block_start = len(self._lines) + 1
        return marks.CLOSE

    def _push(self, closer: str, indent: int) -> None:
        self._open.append(_Open(closer, indent, self._open[-1].removed if self._open else 0))

    def _margin(self, indent: int) -> str:
        return " " * (indent - self._open[-1].removed if self._open else indent)

    def _add_close(self, like: str) -> None:
        margin = like[: len(like) - len(like.lstrip())]
        self._lines.append(f"{margin}{marks.CLOSE}\r")  # with the join, an added break
