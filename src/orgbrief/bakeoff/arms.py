"""The ways of briefing that are compared. An arm is a function from a trial to what the assistant gets."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from orgbrief import limits
from orgbrief.bakeoff.questions import Question
from orgbrief.bakeoff.sample import Sample
from orgbrief.brief.compose import Contents, compose
from orgbrief.brief.values import Value, fit, page_values
from orgbrief.budget import breadth_first, clip
from orgbrief.pages.order import FREE_CONTEXT

NOTHING, EVERYTHING = "nothing", "load everything"


class Given(NamedTuple):
    text: str = ""
    pages: frozenset[str] = frozenset()
    """Those that the text represents, if only by name."""


class Trial:
    """A folder as a session's start sees it, and the sample that answers the tools."""

    def __init__(self, contents: Contents, sample: Sample, budget: int) -> None:
        self.contents, self.sample, self._budget = contents, sample, budget

    @cached_property
    def brief(self) -> Given:
        return self.brief_of(self._budget)

    def brief_of(self, budget: int) -> Given:
        brief = compose(self.contents, budget)
        return Given(brief.text, brief.named)


class Arm(NamedTuple):
    name: str
    at_start: Callable[[Trial], Given]
    when_asked: Callable[[Sample, Question], Given] = lambda *_: Given()


def arms(has_notes: bool) -> list[Arm]:
    """Where there are notes, the plain search and hook go without them, so that the gain shows."""
    found = [
        Arm(NOTHING, lambda _: Given()),
        Arm(EVERYTHING, _everything),
        Arm("first 25 fields", _first_fields),
        Arm("coverage rule", _coverage_rule),
        Arm("brief", lambda trial: trial.brief),
        Arm("pointer + tools", lambda trial: trial.brief_of(limits.SMALLEST_BRIEF_BYTES), _opened),
    ]
    for notes in (False, True)[: 1 + has_notes]:
        for name, tool in (("search", Sample.search), ("prompt hook", Sample.prompt_hook)):
            found.append(
                Arm(f"brief + {name}" + " + notes" * notes, lambda trial: trial.brief, _asking(tool, notes))
            )
    return found


def _everything(trial: Trial) -> Given:
    lines = []
    for card in trial.contents.cards:
        lines += [card.path, card.title, card.description]
        for field in trial.contents.fields_of(card.path):
            lines += [field.heading * (field.heading != card.title), *(block.text for block in field.blocks)]
    return Given("\n".join(filter(None, lines)), frozenset(card.path for card in trial.contents.cards))


def _first_fields(trial: Trial) -> Given:
    values = (value for card in trial.contents.cards for value in page_values(card, trial.contents.fields_of))
    return _lines([value._replace(text=clip(value.text, 160)) for value in islice(values, 25)])


def _coverage_rule(trial: Trial) -> Given:
    cards = sorted(trial.contents.cards, key=lambda card: card.path.casefold() != FREE_CONTEXT)
    values = breadth_first(page_values(card, trial.contents.fields_of) for card in cards)
    return _lines(fit(islice(values, max(len(cards), 25)), lambda _: 0, 4_000))


def _lines(values: Sequence[Value]) -> Given:
    lines = (": ".join(filter(None, [value.path, value.label, value.text])) for value in values)
    return Given("\n".join(lines), frozenset(value.path for value in values))


def _opened(sample: Sample, question: Question) -> Given:
    return Given(sample.opened(question.file), frozenset([question.file]))


def _asking(
    tool: Callable[[Sample, str, bool], tuple[str, Iterable[str]]], notes: bool
) -> Callable[[Sample, Question], Given]:
    def ask(sample: Sample, question: Question) -> Given:
        text, pages = tool(sample, question.question, notes)
        return Given(text, frozenset(pages))

    return ask
