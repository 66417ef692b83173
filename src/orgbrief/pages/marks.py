"""Finds what a writer says about a page at its top, in any markup and however an editor mangled it.

The top is all that comes before the first sentence: comments, headers, the title, lines and tables of
properties, and banners. The gate decides what the marks mean.
"""

import html
import re
from typing import NamedTuple
from unicodedata import normalize

from orgbrief.pages.spelling import as_seen


class Mark(NamedTuple):
    key: str
    """As it was typed; empty for words that stand alone, such as a banner or the title."""
    value: str
    in_header: bool = False
    """Whether it stands after a fence or in a comment, where a line is no part of the page's text."""


_COMMENT_ENDS = {
    "<!--": r"--+!?>|[–—]>",
    "<!–": r"--+>|[–—]>",
    "<!—": r"--+>|[–—]>",
    "/*": r"\*/",
    "{/*": r"\*/",
    "{{/*": r"\*/",
    "{#": r"#\}",
    "<%": r"%>",
    "%%": r"%%",
    "////": r"////",
    "{% comment": r"endcomment",
    "{%- comment": r"endcomment",
    "{::comment": r"\{:/",
    "<style": r"</style",
    "<script": r"</script",
}
_LINE_COMMENT = re.compile(r"\[[^\]]*\]: *(?:#|<>)|//+|\.\. |%+ |;+ ")
_FENCE = re.compile(r"(?:[^\w\s]|[_ ])+(?:ya?ml|toml|json|js)?", re.IGNORECASE)
_PROPER_FENCES = ("---", "+++")
_CODE_FENCE = re.compile(r"(?:`{3,}|~{3,})[ {.]*([\w-]*)[^`]*")
_HEADER_LANGUAGES = frozenset({"", "yaml", "yml", "toml", "text", "meta", "metadata", "frontmatter"})
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) |<h[1-6]\b")
_PROPERTIES_HEADING = re.compile(r"meta(?:data)?|properties|front ?matter|document \w+", re.IGNORECASE)
_FLAG = re.compile(r":[\w-]+:")
_LIST_ITEM = re.compile(r"[-*+•] ")

_META_TAG = re.compile(r"<meta\b[^<>]*>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(name|property|content) ?= ?("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)
_MARKUP = re.compile(
    r"</?[A-Za-z][^<>]*>|!\[[^\[\]]*\]|(?<=\])\([^()]*\)|\[![A-Za-z]+\]|[*\\`\"“”„‘’]|(?<!\w)'|'(?!\w)"
    r"|(?<!\w)_+|(?<!_)_++(?!\w)"
    r"|^(?:export +)?(?:const|let|var) |^\{%-? *(?:assign|set|comment)\b|^(?:!!!|:::) ?\w+"
)
_DECORATION = re.compile(r"\A(?:[^\w#]|#(?!\w))++")
_FIRST_KEY = re.compile(r"(\w[\w.?-]*+(?: \w[\w.?-]*+){0,2}) *+(?::++(?!//)|=>?)")
_LATER_KEY = re.compile(r"(?<![^\s,;{\[(|])(\w[\w.-]*+) *+(?::++(?!//)|=)")
_BOILERPLATE = re.compile(
    r"(?:last )?(?:updated|reviewed)|copyright|©|\(c\)|spdx|licen[cs]e|all rights|import |export ",
    re.IGNORECASE,
)
# Plain text above a header: a licence, or one paragraph that does not introduce an example.
_PREAMBLE = re.compile(
    r"\s*+(?:(?=(?i:copyright|©|.{0,30}licen[cs]e))(?:(?!#|```|~~~).*\n)+?|(?:(?!#|```|~~~|---|\+\+\+).*[^:\n]\n)++\n*+)"
    r"(?=(?:---|\+\+\+)\n[a-z])"
)
_LONGEST_PREAMBLE = 8000
_SENTENCE_END = tuple(".:!?。")
_MOST_STRAY_LINES = 4
_LONGEST_STRAY_LINE = 60
_LONGEST_LINE = 4000


def marks_at_top(text: str) -> list[Mark]:
    marks = _marks_before_the_body(text)
    if preamble := _PREAMBLE.match(text, 0, _LONGEST_PREAMBLE):
        marks += _marks_before_the_body(text[preamble.end() :])
    return marks


def _marks_before_the_body(text: str) -> list[Mark]:
    top = _Top()
    for line in re.finditer(r".+", text):
        seen = normalize("NFKC", as_seen(html.unescape(line[0][:_LONGEST_LINE])))
        if seen.strip() and not top.take(seen.rstrip()):
            break
    top.end_table()
    return top.marks


def pairs_in(line: str) -> list[tuple[str, str]]:
    """The keys and values on a line that starts with a key. An editor may have joined several lines."""
    first = _FIRST_KEY.match(line)
    if not first:
        return []
    is_typed_header = not line[0].isupper()
    later = [
        key
        for key in _LATER_KEY.finditer(line, first.end())
        if is_typed_header or line[: key.start()].endswith((", ", "; ", "| ", "· ", "  ", "(", "["))
    ]
    ends = [*(key.start() for key in later), len(line)]
    return [(key[1], line[key.end() : end].strip()) for key, end in zip([first, *later], ends, strict=True)]


def _bare(line: str) -> str:
    """The line's words, without the markup around them."""
    words = _MARKUP.sub("", line.strip().replace("</td>", ": ", 1).replace("</th>", ": ", 1))
    return _DECORATION.sub("", words).strip()


class _Top:
    """Takes a page's lines one by one, until the body begins."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self._comment_end = ""
        self._in_code = False
        self._after_fence = False
        self._after_key = False
        self._has_title = False
        self._stray_lines = 0
        self._has_sentence = False
        self._has_text_under_title = False
        self._after_subheading = False
        self._open_key = ""
        self._rows: list[list[str]] = []

    def take(self, line: str) -> bool:
        """Whether the top goes on after this line."""
        stripped = line.strip()
        if self._take_comment(stripped):
            return True
        if self._after_subheading:  # the body has begun, unless a header follows at once
            self._after_subheading = False
            if stripped not in _PROPER_FENCES:
                return False
        if stripped.startswith("|") and not self._in_code:
            if not _FENCE.fullmatch(stripped):
                self._rows.append([_bare(cell) for cell in stripped.strip("|").split("|")])
            return True
        self.end_table()
        if code_fence := _CODE_FENCE.fullmatch(stripped):
            return self._take_code_fence(code_fence[1].lower())
        follows_a_key, self._after_key = self._after_key, False
        if follows_a_key and self._after_fence and stripped.startswith("# ") and not self._has_title:
            self._after_key = True
            self._take_aside(stripped)  # a header's own comment
            return True
        if _FENCE.fullmatch(stripped):
            is_underline = stripped.startswith("=") and bool(self._stray_lines)
            self._has_title |= is_underline
            self._after_fence = not is_underline and (
                stripped in _PROPER_FENCES or not self._has_text_under_title
            )
            return True
        is_example = self._in_code or (line.startswith("    ") and (self._stray_lines or self._has_sentence))
        if self._has_title and is_example and line[0].isspace():
            return self._take_list_item(stripped) or not self._in_code  # under a title, this is an example
        for tag in _META_TAG.findall(stripped):
            attributes = {name.lower(): value.strip("\"'") for name, value in _ATTRIBUTE.findall(tag)}
            name = attributes.get("name") or attributes.get("property", "")
            self.marks.append(Mark(name.rpartition(":")[2], attributes.get("content", ""), in_header=True))
        return self._take_text(line, _bare(stripped))

    def end_table(self) -> None:
        """A table of properties has a name and a value in each row, or names above its only row."""
        rows, self._rows = self._rows, []
        if any(row[0].lower() == "public" for row in rows):
            return  # it explains the levels
        self.marks += [Mark(row[0].rstrip(":"), row[1]) for row in rows if len(row) == 2]
        if len(rows) == 2:
            self.marks += [Mark(name, value) for name, value in zip(*rows, strict=False)]

    def _take_comment(self, line: str) -> bool:
        if not self._comment_end:
            opener = next((opener for opener in _COMMENT_ENDS if line.lstrip("\\").startswith(opener)), "")
            if opener:
                self._comment_end, line = _COMMENT_ENDS[opener], line.lstrip("\\")[len(opener) :]
            elif one_line := _LINE_COMMENT.match(line):
                self._take_aside(line[one_line.end() :])
                return True
            else:
                return False
        inside, *after = re.split(self._comment_end, line, maxsplit=1)
        self._take_aside(inside)
        if after:
            self._comment_end = ""
            self._take_aside(after[0])
        return True

    def _take_aside(self, line: str) -> None:
        words = _bare(line)
        if not self._take_pairs(words, in_header=True) and not self._take_list_item(line.strip()) and words:
            self.marks.append(Mark("", words, in_header=True))

    def _take_code_fence(self, language: str) -> bool:
        """A header may be fenced as code. After any text, code is an example."""
        self._in_code = not self._in_code
        if not self._in_code:
            return True
        is_introduced = self._stray_lines or self._has_sentence
        return not is_introduced and (language in _HEADER_LANGUAGES or not self._has_title)

    def _take_text(self, line: str, words: str) -> bool:
        if not words:
            return True
        is_heading = bool(_HEADING.match(line)) and not self._in_code
        # An editor takes a header's last line, with the fence under it, for a heading.
        if is_heading and not (
            pairs_in(words) and (words[0].islower() or self._has_title or self._after_fence)
        ):
            self._take_heading(words)
            return True
        if _FLAG.fullmatch(line):
            words += " true"
        if pairs_in(words):
            goes_on_a_paragraph = (
                self._has_text_under_title and not self._after_fence and line.lstrip('"')[:1].islower()
            )
            return not goes_on_a_paragraph and self._take_property(words)
        if self._take_list_item(line.strip()):
            return True
        if _LIST_ITEM.match(line):
            return False
        self.marks.append(Mark("", words))
        if self._after_fence and line[0].isspace():
            return True  # a header's value that runs over several lines
        self._stray_lines += 1
        self._has_text_under_title = self._has_title
        is_sentence = len(words) > _LONGEST_STRAY_LINE or words.endswith(_SENTENCE_END)
        is_boilerplate = bool(_BOILERPLATE.match(line.strip(" *_>#")))
        return self._stray_lines <= _MOST_STRAY_LINES and (is_boilerplate or not is_sentence)

    def _take_heading(self, words: str) -> None:
        if not self._has_title:
            self.marks += [Mark("", words), *(Mark(key, value) for key, value in pairs_in(words))]
        elif not _PROPERTIES_HEADING.fullmatch(words):
            self._after_subheading = True
        self._has_title, self._after_fence = True, False

    def _take_property(self, words: str) -> bool:
        if not words[0].isupper():
            self._after_key = True
            return self._take_pairs(words, self._after_fence)
        # With a capital it may be prose: "Example:", or "Note: this is how it works."
        is_sentence = len(words.split()) > 3 and words.endswith(_SENTENCE_END)
        if not (is_sentence and self._has_sentence):
            self._take_pairs(words, self._after_fence)
            self.marks.append(Mark("", words))
        self._has_sentence |= is_sentence
        is_lead_in = words.endswith(":") and not words.lower().endswith(("tags:", "labels:"))
        return self._after_fence or not is_lead_in

    def _take_pairs(self, words: str, in_header: bool) -> bool:
        pairs = pairs_in(words)
        self.marks += [Mark(key, value, in_header) for key, value in pairs]
        if pairs:
            key, value = pairs[-1]
            self._open_key = key if value in ("", "[") else ""
        return bool(pairs)

    def _take_list_item(self, line: str) -> bool:
        is_item = bool(self._open_key and (_LIST_ITEM.match(line) or line.startswith('"')))
        if is_item:
            self.marks.append(Mark(self._open_key, _bare(line), self._after_fence))
        return is_item
