"""A file of questions, and the rule for when an answer counts as found."""

import hashlib
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError, model_validator

from orgbrief.errors import OrgbriefError
from orgbrief.runtime.user_input import faults_of, read_input

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Prompt(BaseModel, frozen=True):
    question: _Text

    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, line: Any) -> Any:
        return {key.casefold(): value for key, value in line.items()} if isinstance(line, dict) else line


class Question(Prompt, frozen=True):
    file: _Text
    answer: _Text


Line = TypeVar("Line", bound=Prompt)


class QuestionFile(NamedTuple):
    questions: dict[int, Question]
    """By line number."""
    sha256: str
    """Of its lines that are not blank, each ended by a line feed: a plain file's own SHA-256."""


def read_questions(path: str) -> QuestionFile:
    text = read_input(path)
    plain = "".join(f"{line.strip()}\n" for line in text.split("\n") if line.strip())
    return QuestionFile(_lines(path, text, Question), hashlib.sha256(plain.encode()).hexdigest())


def read_prompts(path: str) -> list[str]:
    return [prompt.question for prompt in _lines(path, read_input(path), Prompt).values()]


def comparable(text: str) -> str:
    """An answer is found where it occurs, with letter case and runs of white space ignored."""
    return " ".join(text.casefold().split())


def _lines(path: str, text: str, shape: type[Line]) -> dict[int, Line]:
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                found[number] = shape.model_validate_json(line)
            except ValidationError as error:
                raise OrgbriefError(
                    f"{path}, line {number}: {faults_of(error).replace('line 1 ', '')}"
                ) from None
    if not found:
        raise OrgbriefError(f"{path}: it holds no question")
    return found
