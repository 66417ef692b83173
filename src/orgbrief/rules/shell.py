"""Splits a shell line into its commands, well enough to tell what they do. Nothing here runs one.

Every shell step comes through here, so it imports nothing: `shlex` loads `re`, and knows no here-document.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_OPERATORS = ("<<<", "<<-", "<<", ">>", ">&", ">|", "&>", ">", "<", "$(", *"|&;()`\n")
_OUTPUTS, _HERE_DOCUMENTS = (">", ">>", ">|", "&>"), ("<<", "<<-")
_REDIRECTIONS = (*_OUTPUTS, *_HERE_DOCUMENTS, "<<<", ">&", "<")
_SHELLS = ("sh", "bash", "zsh", "dash")
_DEEPEST_SHELL = 3
# Words that only lead up to the command that matters.
_LEAD_INS = word_set(
    "! { } if then elif else fi while until do done sudo env time timeout nohup nice command exec xargs "
    "npx pnpx bunx uvx"
)
_RUNNERS = word_set(
    "uv:run poetry:run pipenv:run pdm:run hatch:run bundle:exec npm:exec pnpm:exec pnpm:dlx yarn:dlx "
    "python:-m python3:-m py:-m"
)


class Command:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []
        """The files that its output is sent to."""
        self.input = ""
        """Its here-document."""

    @property
    def program(self) -> str:
        return _program_name(self.words[0]) if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def is_one_of(self, declared: Sequence[Sequence[str]]) -> bool:
        """`git push --force` takes in `git -C app push origin --force`, but not `git log --grep push`."""
        typed = [word.casefold() for word in self.words]
        # A page may name the wrapper, as in `sudo`, or what it wraps.
        starts = range(len(typed) - len(_without_lead_ins(typed)) + 1)
        return any(_begins_with(typed[start:], words) for words in declared for start in starts)

    def unwrapped(self) -> Command:
        """Without the `sudo`, `npx` or `NAME=value` before it."""
        command = Command()
        command.words, command.outputs, command.input = (
            _without_lead_ins(self.words),
            self.outputs,
            self.input,
        )
        return command


def commands_in(line: str, depth: int = 0) -> list[Command]:
    """In order, with those of a `bash -c` in its place."""
    commands = []
    for command in _split(line):
        inner = command.unwrapped()
        takes_script = any(word[:1] == "-" and word[1:2] != "-" and word[-1] == "c" for word in inner.words)
        if inner.program in _SHELLS and takes_script and inner.operands and depth < _DEEPEST_SHELL:
            commands += commands_in(inner.operands[0], depth + 1)
        elif command.words or command.outputs:
            commands.append(command)
    return commands


def _split(line: str) -> Iterator[Command]:
    reader, command, redirection = _Reader(line), Command(), ""
    finished: list[Command] = []
    awaiting_input: list[tuple[Command, str]] = []
    for token, is_operator in reader.tokens():
        if is_operator and token in _REDIRECTIONS:
            redirection = token
        elif is_operator:
            finished.append(command)
            command, redirection = Command(), ""
            while token == "\n" and awaiting_input:
                owner, last_line = awaiting_input.pop(0)
                owner.input = reader.lines_until(last_line)
        else:
            if redirection in _OUTPUTS:
                command.outputs.append(token)
            elif redirection in _HERE_DOCUMENTS:
                awaiting_input.append((command, token))
            elif not redirection:
                command.words.append(token)
            redirection = ""
    yield from (*finished, command)


class _Reader:
    def __init__(self, line: str) -> None:
        self._text = line.replace("\r\n", "\n").replace("\\\n", "")
        self._place = 0

    def tokens(self) -> Iterator[tuple[str, bool]]:
        """Each word or operator, and whether it is an operator."""
        while self._place < len(self._text):
            if operator := self._operator():
                self._place += len(operator)
                yield operator, True
            elif self._text[self._place] in " \t":
                self._place += 1
            elif self._text[self._place] == "#":
                self._place = self._end_of_line()
            else:
                word = self._word()
                if not (word.isdigit() and self._operator() in _REDIRECTIONS):  # the 2 of 2>errors
                    yield word, False

    def lines_until(self, last_line: str) -> str:
        lines = []
        while self._place < len(self._text):
            end = self._end_of_line()
            line, self._place = self._text[self._place : end], end + 1
            if line.strip() == last_line:
                break
            lines.append(line)
        return "\n".join(lines)

    def _operator(self) -> str:
        if not self._text.startswith(_OPERATORS, self._place):
            return ""
        return next(operator for operator in _OPERATORS if self._text.startswith(operator, self._place))

    def _word(self) -> str:
        text, quote, letters = self._text, "", []
        while self._place < len(text):
            letter, following = text[self._place], text[self._place + 1 : self._place + 2]
            if not quote and (letter in " \t" or self._operator()):
                break
            # Before a letter, a backslash is more likely part of a Windows path.
            if letter == "\\" and quote != "'" and not following.isalnum():
                letters.append(following)
                self._place += 1
            elif letter in "\"'" and quote in ("", letter):
                quote = "" if quote else letter
            else:
                letters.append(letter)
            self._place += 1
        return "".join(letters)

    def _end_of_line(self) -> int:
        end = self._text.find("\n", self._place)
        return len(self._text) if end < 0 else end


def _program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].casefold().removesuffix(".exe")


def _without_lead_ins(words: list[str]) -> list[str]:
    start = 0
    while start < len(words):
        word, name = words[start], _program_name(words[start])
        is_assignment = "=" in word and word.partition("=")[0].isidentifier()
        is_lead_ins_option = start > 0 and (word.startswith("-") or word[:1].isdigit())
        if ":".join([name, *words[start + 1 : start + 2]]) in _RUNNERS:
            start += 2
        elif name in _LEAD_INS or is_assignment or is_lead_ins_option:
            start += 1
        else:
            break
    return words[start:]


def _begins_with(typed: list[str], declared: Sequence[str]) -> bool:
    if not typed or not _fits(_program_name(typed[0]), declared[0]):
        return False
    options = [word for word in declared[1:] if word.startswith("-")]
    wanted = [word for word in declared[1:] if not word.startswith("-")]
    before = ""
    for word in typed[1:]:
        if wanted and _fits(word, wanted[0]):
            wanted.pop(0)
        elif wanted and not word.startswith("-") and not before.startswith("-"):
            return False  # another subcommand, since it is no option's value
        before = word
    given = {word.partition("=")[0] for word in typed} | set(typed)
    return not wanted and all(any(_fits(word, option) for word in given) for option in options)


def _fits(word: str, declared: str) -> bool:
    return word.startswith(declared[:-1]) if declared.endswith("*") else word == declared
