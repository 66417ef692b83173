"""A document's attributes: `:name: value` sets one, and `{name}` stands for it."""

import re

ENTRY = re.compile(r":(!?)(\w[\w -]{0,200})(!?):(?:[ \t]+(.*)|(true|yes))?", re.DOTALL)
_REFERENCE = re.compile(r"(\\?)\{(\w[\w-]{0,200}+)\}")
# Attributes can be defined by each other, and so grow without bound.
_MOST_CHARACTERS_ADDED = 2_000_000
_BUILT_IN = {
    **dict.fromkeys(("empty", "blank", "zwsp", "wj", "asciidoctor", "backend-html5", "basebackend-html"), ""),
    "backend": "html5",
    "sp": " ",
    "nbsp": " ",
    "apos": "'",
    "quot": '"',
    "lsquo": "‘",
    "rsquo": "’",
    "ldquo": "“",
    "rdquo": "”",
    "deg": "°",
    "brvbar": "¦",
    "vbar": "|",
    "amp": "&",
    "lt": "<",
    "gt": ">",
    "cpp": "C++",
    "two-colons": "::",
    "two-semicolons": ";;",
    # As entities, so that they are not taken for markup.
    "plus": "&#43;",
    "startsb": "&#91;",
    "endsb": "&#93;",
    "pp": "&#43;&#43;",
    "caret": "&#94;",
    "asterisk": "&#42;",
    "tilde": "&#126;",
    "backslash": "&#92;",
    "backtick": "&#96;",
}


class Attributes:
    def __init__(self) -> None:
        self._values = dict(_BUILT_IN)
        self._room = _MOST_CHARACTERS_ADDED

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._values

    def apply(self, entry: re.Match[str]) -> tuple[str, str]:
        """Returns the name and the value. An attribute that is merely set is "true", and unset "false"."""
        name = entry[2].strip().lower()
        if entry[1] or entry[3]:
            self._values.pop(name, None)
            return name, "false"
        self._values[name] = self.filled(entry[4] or entry[5] or "")
        return name, self._values[name] or "true"

    def filled(self, text: str) -> str:
        """A reference stays as it is where the attribute is unknown: another file may define it."""
        return _REFERENCE.sub(self._value_of, text) if "{" in text else text

    def _value_of(self, reference: re.Match[str]) -> str:
        value = self._values.get(reference[2].lower())
        if reference[1] or value is None or len(value) > self._room:
            return reference[0].removeprefix("\\")
        self._room -= len(value)
        return value
