"""What the declarations react to, cached in a form that needs no parser, glob library or database."""

from __future__ import annotations

from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.memo import keep, recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from orgbrief.library.view import View
    from orgbrief.rules.effects import Effects

    Trigger = tuple[str, list[str], Sequence[Sequence[str]], bool]
    """A page's key, the plain parts of its globs, its commands, and whether it is required."""


def page_key(path: str, version: str) -> str:
    """Names a declared page in a session's log. A page that has changed is given again."""
    return f"page:{digest_of(path, version)}"


def keep_triggers(view: View, triggers: list[Trigger]) -> None:
    if view.catalog.is_settled and recalled_triggers(view) is None:
        keep(*_memo(view), triggers)


def recalled_triggers(view: View) -> list[Trigger] | None:
    """None if the pages have changed since they were kept."""
    triggers: list[Trigger] | None = recall(*_memo(view))
    return triggers


def may_fire(trigger: Trigger, effects: Effects) -> bool:
    """Never false for a step that matches, and seldom true for one that does not."""
    _, parts, commands, _ = trigger
    for path in (*effects.written, *effects.read):
        # Folding other scripts takes a module that a silent step has no time for.
        if parts and (not path.isascii() or any(part in path.lower() for part in parts)):
            return True
    return any(command.is_one_of(commands) for command in effects.commands)


def _memo(view: View) -> tuple[str, str]:
    # Named like a brief, so that it is purged with the briefs when a page turns private.
    return f"brief-{view.library.key}-triggers", digest_of(view.listing.digest, view.settings.declarations)
