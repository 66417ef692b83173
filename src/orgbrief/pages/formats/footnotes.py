"""Gives a block the footnotes that it refers to, since "except on Fridays" may stand in one."""

import re

from orgbrief.pages.page import CODE, Block, Field
from orgbrief.pages.repeats import Allowance

_REFERENCE = re.compile(r"\[\^[^\[\]\s]++\]")
_LONGEST_NOTE = 400


def with_footnotes(fields: list[Field]) -> list[Field]:
    """A note also stays where it was written. A long one is cut where it is repeated."""
    notes: dict[str, str] = {}
    for field in fields:
        for block in field.blocks:
            if block.text.startswith("[^") and (name := _defined_by(block)):
                is_long = len(block.text) > _LONGEST_NOTE
                notes.setdefault(name, f"{block.text[:_LONGEST_NOTE]}…" if is_long else block.text)
    if not notes:
        return fields
    repeats = Allowance()
    return [
        field._replace(blocks=[_annotated(block, notes, repeats) for block in field.blocks])
        for field in fields
    ]


def _defined_by(block: Block) -> str:
    name = _REFERENCE.match(block.text)
    return (
        name[0].casefold() if name and block.kind != CODE and block.text[name.end() :].startswith(":") else ""
    )


def _annotated(block: Block, notes: dict[str, str], repeats: Allowance) -> Block:
    if block.kind == CODE or _defined_by(block):
        return block
    names = dict.fromkeys(name.casefold() for name in _REFERENCE.findall(block.text))
    cited = [notes[name] for name in names if name in notes and repeats.covers(notes[name])]
    return block._replace(text=" ".join([block.text, *cited]))
