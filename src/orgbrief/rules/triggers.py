"""What the declarations react to, cached in a form that needs no parser, glob library or database."""

from __future__ import annotations

import time

from orgbrief.runtime.digest import digest_of
from orgbrief.runtime.memo import keep, recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from orgbrief.library.view import View
    from orgbrief.rules.effects import Effects

    Trigger = tuple[str, list[str], Sequence[Sequence[str]], bool]
    """A page's key, the plain parts of its globs, its commands, and whether it is required."""

# Listing more pages than this takes longer than all the rest of a silent step.
_MOST_PAGES_LISTED_EACH_STEP = 500
_SECONDS_TRUSTED = 60


def page_key(path: str, version: str) -> str:
    """Names a declared page in a session's log. A page that has changed is given again."""
    return f"page:{digest_of(path, version)}"


def keep_triggers(view: View, triggers: list[Trigger]) -> None:
    kept = recall(*_memo(view))
    if view.catalog.is_settled and (not kept or kept[0] != view.listing.digest):
        _keep(view, triggers)


def recalled_triggers(view: View, *, may_lag: bool) -> list[Trigger] | None:
    """None if the pages have changed since they were kept. With `may_lag`, a recent change can be missed."""
    if not (kept := recall(*_memo(view))):
        return None
    digest, trusted_until = kept[:2]
    triggers: list[Trigger] = kept[2]
    if may_lag and 0 < trusted_until - time.time() <= _SECONDS_TRUSTED:
        return triggers
    if digest != view.listing.digest:
        return None
    if may_lag and trusted_until:
        _keep(view, triggers)
    return triggers


def may_fire(trigger: Trigger, effects: Effects) -> bool:
    """Never false for a step that matches, and seldom true for one that does not."""
    _, parts, commands, _ = trigger
    for path in (*effects.written, *effects.read):
        # Folding other scripts takes a module that a silent step has no time for.
        if parts and (not path.isascii() or any(part in path.lower() for part in parts)):
            return True
    return any(command.is_one_of(commands) for command in effects.commands)


def _keep(view: View, triggers: list[Trigger]) -> None:
    is_large = len(view.listing.pages) > _MOST_PAGES_LISTED_EACH_STEP
    keep(*_memo(view), (view.listing.digest, time.time() + _SECONDS_TRUSTED if is_large else 0, triggers))


def _memo(view: View) -> tuple[str, str]:
    # Named like a brief, so that it is purged with the briefs when a page turns private.
    return f"brief-{view.library.key}-triggers", view.library.state
