from collections.abc import Sequence
from typing import Any, NamedTuple


class Answer(NamedTuple):
    """What a tool gives: text for a model or a person, and the same as data."""

    text: str
    data: dict[str, Any]
    paths: Sequence[str] = ()
    """The pages whose text it holds."""
