"""Runs a prompt and a step for nobody, so that all which they load is there for the first real ones."""

from orgbrief.context.prompt import reply_to_prompt
from orgbrief.context.step import rules_at_step
from orgbrief.library.library import Library
from orgbrief.rules.step import WRITE, Step

_PROMPT = "How are changes reviewed and released?"


def warm_up(library: Library, project: str | None) -> None:
    reply_to_prompt(library, None, _PROMPT, list)
    if library.settings.step_rules:
        step = Step(WRITE, files={"main.py": "import sys"}, folder=project or "", request=_PROMPT)
        rules_at_step(library, None, step, can_hold=False)
