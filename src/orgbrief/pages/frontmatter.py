"""Reads a page's header. Values stay as they were written: `1.10` and `no` are text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from orgbrief import limits
from orgbrief.pages.spelling import folded, header_key

_OPENING = re.compile(r"\s*+(-{3,}|\+{3})[ \t]*(?:yaml[ \t]*)?\n")
_YAML_CLOSING = re.compile(r"^(?:-{3,}|\.{3})[ \t]*$", re.MULTILINE)
_TOML_CLOSING = re.compile(r"^\+{3}[ \t]*$", re.MULTILINE)
_KEY = r"""[ \t]*+["']?[\w.-]++(?: [\w.-]++)?["']?[ \t]*+[:=：]"""
_STARTS_WITH_KEY = re.compile(rf"(?:[ \t]*+(?:#.*)?\n)*+(?:{_KEY}|[{{\[])")
_HEADER_LINES = re.compile(rf"(?:(?:[ \t]*+(?:#.*)?\n)*+(?:{_KEY}|[ \t]++\S|- ).*\n?)*+")
_VALUE_WITH_COLON = re.compile(r"""^([\w-]+:[ \t]+)([^\s"'\[{|>&*!#].*:(?:[ \t].*)?)$""", re.MULTILINE)
_GATE_KEY = re.compile(
    r"""\b(?:private|scope|type)["']?[ \t]*+[:=：]"""
    r"|^[ \t]*+(?:private|scope|type)\b(?:[ \t]++\S++)?[ \t]*+$",
    re.IGNORECASE | re.MULTILINE,
)
# Text that is pasted from a web page or a word processor brings these, and no editor shows them.
_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_ODD_SPACE = re.compile(r"[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_LOADER = yaml.CBaseLoader


class Header(NamedTuple):
    values: dict[str, list[str]]
    """By lower-case key; nested keys are joined with dots, and a repeated key keeps every value."""
    end: int = 0
    """Where the body starts."""
    fault: str = ""
    may_restrict: bool = False
    """It could not be read, and mentions a key that withholds pages."""

    def first(self, key: str) -> str:
        return " ".join(next(iter(self.values.get(key, ())), "").split())


class _UnreadableError(Exception):
    pass


def read_header(text: str) -> Header:
    """It is read as it looks."""
    seen = text if text.isascii() else _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    header = _read(seen)
    if header.end == len(seen):
        return header._replace(end=len(text))
    body = text.split("\n", seen.count("\n", 0, header.end))[-1]
    return header._replace(end=len(text) - len(body))


def _read(text: str) -> Header:
    opening = _OPENING.match(text)
    if not opening:
        return Header({})
    start, is_toml = opening.end(), opening[1] == "+++"
    closing = (_TOML_CLOSING if is_toml else _YAML_CLOSING).search(text, start)
    plausible = _HEADER_LINES.match(text, start)
    plausible_end = plausible.end() if plausible else start
    # Without a closing line, the rest of the paragraph may have been meant as header too.
    source = text[start : closing.start() if closing else (text + "\n\n").find("\n\n", plausible_end - 1)]
    try:
        if not closing:
            raise _UnreadableError(f"it has no closing {opening[1]}")
        if len(source) > limits.HEADER_CHARACTERS:
            raise _UnreadableError(f"it is longer than {limits.HEADER_CHARACTERS:,} characters")
        values: dict[str, list[str]] = {}
        for key, value in _toml_pairs(source) if is_toml else _yaml_pairs(source, text.count("\n", 0, start)):
            values.setdefault(header_key(key), []).append(value.strip())
        return Header(values, min(closing.end() + 1, len(text)))
    except _UnreadableError as fault:
        may_restrict = _mentions_gate_key(source)
        if not may_restrict and not _STARTS_WITH_KEY.match(source):
            return Header({})  # a horizontal rule, not a header
        end = (
            closing.end() + 1 if closing and plausible_end >= len(text[: closing.start()].rstrip()) else None
        )
        return Header(
            {}, min(end or plausible_end, len(text)), f"its header cannot be read: {fault}", may_restrict
        )


def _yaml_pairs(source: str, first_line: int) -> list[tuple[str, str]]:
    try:
        try:
            root = _compose(source)
        except yaml.YAMLError:
            root = _compose(_VALUE_WITH_COLON.sub(_quoted, source))
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        raise _UnreadableError(
            f"{error.problem} (line {first_line + (mark.line if mark else 0) + 1})"
        ) from None
    except yaml.YAMLError:
        raise _UnreadableError("it holds a control character") from None
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise _UnreadableError("it is not a list of `key: value` lines")
    return _flatten(root)


def _quoted(line: re.Match[str]) -> str:
    """People write `title: Travel: booking rules`. A line that may restrict the page is never guessed at."""
    if _mentions_gate_key(line[0]):
        return line[0]
    return line[1] + json.dumps(line[2].strip(), ensure_ascii=False)


def _mentions_gate_key(source: str) -> bool:
    return bool(_GATE_KEY.search(folded(source).strip()))


def _compose(source: str) -> yaml.Node | None:
    depth = 0
    for event in yaml.parse(source, _LOADER):  # composing recurses, so the depth is checked before it
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.HEADER_DEPTH:
            raise _UnreadableError(f"it is nested deeper than {limits.HEADER_DEPTH} levels")
    root: yaml.Node | None = yaml.compose(source, _LOADER)
    return root


def _flatten(root: yaml.Node) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    pending, seen, characters = [("", root)], 0, 0
    while pending:
        key, node = pending.pop()
        if isinstance(node, yaml.MappingNode):
            # A `<<` merge puts its keys at this level.
            named = [(name.value, value) for name, value in node.value if isinstance(name, yaml.ScalarNode)]
            children = [
                (key if name == "<<" else f"{key}.{name}".lstrip("."), value) for name, value in named
            ]
        elif isinstance(node, yaml.SequenceNode):
            children = [(key, item) for item in node.value]
        else:
            children = []
            pairs.append((key, node.value))
            characters += len(node.value)
        seen += len(children)
        characters += len(key)
        if seen > limits.HEADER_VALUES or characters > 10 * limits.HEADER_CHARACTERS:
            raise _UnreadableError(
                f"with its aliases expanded it is too large ({limits.HEADER_VALUES:,} values at most)"
            )
        pending.extend(reversed(children))
    return pairs


def _toml_pairs(source: str) -> list[tuple[str, str]]:
    import tomllib

    def pairs(key: str, value: object) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict):
            for name, item in value.items():
                yield from pairs(f"{key}.{name}".lstrip("."), item)
        elif isinstance(value, list):
            for item in value:
                yield from pairs(key, item)
        else:
            yield key, str(value).lower() if isinstance(value, bool) else str(value)

    try:
        return list(pairs("", tomllib.loads(source, parse_float=str)))
    except (ValueError, RecursionError) as error:
        raise _UnreadableError(str(error)) from None
