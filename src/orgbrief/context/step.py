"""What the tool hook calls. Most steps have no rules, and are told apart with next to nothing loaded."""

from __future__ import annotations

from orgbrief.context.reply import Reply
from orgbrief.context.step_memory import StepMemory
from orgbrief.errors import BusyError
from orgbrief.rules.effects import Effects
from orgbrief.rules.triggers import may_fire, recalled_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.context.session import Session
    from orgbrief.library.library import Library
    from orgbrief.library.view import View
    from orgbrief.rules.step import Step

_PATIENCE_SECONDS = 1.0


def may_have_rules(library: Library, session: Session | None, step: Step, *, can_give: bool = True) -> bool:
    """False if the step surely has nothing new. The hook asks this first, and the server only after."""
    if not library.settings.step_rules:
        return False
    effects, memory = Effects(step, library), StepMemory(session)
    if can_give and (memory.files_to_judge(effects) or memory.commands_to_judge(effects)):
        return True
    only_looks = not effects.written and not effects.commands_to_judge()
    triggers = library.call(lambda view: recalled_triggers(view, may_lag=only_looks))
    if triggers is None:
        return True
    fired = (trigger for trigger in triggers if may_fire(trigger, effects))
    return any((can_give or required) and key not in memory.had for key, _, _, required in fired)


def rules_at_step(
    library: Library, session: Session | None, step: Step, *, can_hold: bool = True, can_give: bool = True
) -> Reply:
    """`can_hold` is for an event before the tool, and `can_give` for one whose context reaches the model."""
    if not library.settings.step_rules:
        return Reply()
    from orgbrief.context.step_rules import StepRules

    effects = Effects(step, library)

    def work(view: View) -> Reply:
        rules = StepRules(view, session, effects)
        reply = (rules.hold() if can_hold else None) or (rules.context() if can_give else Reply())
        if rules.wants_indexing:
            library.start_indexing()
        return reply

    try:
        return library.call(work, patience=_PATIENCE_SECONDS)
    except BusyError:
        library.start_indexing()
        return Reply(messages=["the pages are still being read, so a step got no rules"])
