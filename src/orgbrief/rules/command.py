"""One command of a shell line: what it runs, and whether it is one that a page declares."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that only lead up to the command that matters.
_LEAD_INS = word_set(
    "! { } if then elif else fi while until do done sudo env time timeout nohup nice command exec xargs "
    "npx pnpx bunx uvx"
)
_OPTIONS_WITH_VALUES = word_set("sudo:-u sudo:-g sudo:--user env:-u xargs:-I timeout:-s npx:-p uvx:--from")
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
        self.subshell: tuple[int, ...] = ()
        """Names the brackets that it stands in, outermost first. A `cd` holds only within them."""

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
        vars(command).update(vars(self), words=_without_lead_ins(self.words))
        return command


def _program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].casefold().removesuffix(".exe")


def _without_lead_ins(words: list[str]) -> list[str]:
    start, lead_in = 0, ""
    while start < len(words):
        word, name = words[start], _program_name(words[start])
        is_assignment = "=" in word and word.partition("=")[0].isidentifier()
        is_lead_ins_option = start > 0 and (word.startswith("-") or word[:1].isdigit())
        if (
            ":".join([name, *words[start + 1 : start + 2]]) in _RUNNERS
            or f"{lead_in}:{word}" in _OPTIONS_WITH_VALUES
        ):
            start += 2
        elif name in _LEAD_INS:
            start, lead_in = start + 1, name
        elif is_assignment or is_lead_ins_option:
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
