"""A file of questions, and the rule for when an answer counts as found."""

import hashlib
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError, model_validator

from orgbrief.errors import OrgbriefError
from orgbrief.runtime.user_input import faults_of, read_input

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class JsonLine(BaseModel, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, line: Any) -> Any:
        return {key.casefold(): value for key, value in line.items()} if isinstance(line, dict) else line


class Prompt(JsonLine, frozen=True):
    question: Text


class Question(Prompt, frozen=True):
    file: Text
    answer: Text


Line = TypeVar("Line", bound=JsonLine)


class QuestionFile(NamedTuple):
    questions: dict[int, Question]
    """By line number."""
    sha256: str


def read_questions(path: str) -> QuestionFile:
    return QuestionFile(*read_lines(path, Question, "question"))


def read_prompts(path: str) -> list[str]:
    prompts, _ = read_lines(path, Prompt, "question")
    return [prompt.question for prompt in prompts.values()]


def comparable(text: str) -> str:
    """An answer is found where it occurs, with letter case and runs of white space ignored."""
    return " ".join(text.casefold().split())


def read_lines(path: str, shape: type[Line], noun: str) -> tuple[dict[int, Line], str]:
    """The lines by their numbers, and a SHA-256 that for a plainly saved file is the file's own."""
    lines = {
        number: line.strip() for number, line in enumerate(read_input(path).split("\n"), 1) if line.strip()
    }
    if not lines:
        raise OrgbriefError(f"{path}: it holds no {noun}")
    parsed = {}
    for number, line in lines.items():
        try:
            parsed[number] = shape.model_validate_json(line)
        except ValidationError as error:
            raise OrgbriefError(f"{path}, line {number}: {faults_of(error).replace('line 1 ', '')}") from None
    plain = "".join(f"{line}\n" for line in lines.values())
    return parsed, hashlib.sha256(plain.encode()).hexdigest()
