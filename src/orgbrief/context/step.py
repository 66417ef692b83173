"""What the tool hook calls: the rules for one step that the agent has not had yet."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.context.session import Session
    from orgbrief.library.library import Library
    from orgbrief.rules.step import Step


class StepAnswer:
    """At most one of `context` and `hold` has text."""

    def __init__(
        self,
        context: str = "",
        hold: str = "",
        paths: list[str] | None = None,
        messages: list[str] | None = None,
    ) -> None:
        self.context = context
        """For the model, with the tool's result."""
        self.hold = hold
        """The reason to deny the tool this once."""
        self.paths = paths or []
        """The pages that the text is from."""
        self.messages = messages or []
        """For the user."""


def may_have_rules(library: Library, session: Session | None, step: Step, *, can_give: bool = True) -> bool:
    """False if the step surely has nothing new. It loads next to nothing, so the hook asks it first."""
    return bool(getattr(library.settings, "step_rules", True))


def rules_at_step(
    library: Library, session: Session | None, step: Step, *, can_hold: bool = True, can_give: bool = True
) -> StepAnswer:
    """`can_hold` is for an event before the tool, and `can_give` for one whose context reaches the model."""
    return StepAnswer()
