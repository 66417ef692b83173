"""The hook that brings the rules for a step. It runs at every tool call, so most calls must end early."""

from __future__ import annotations

import os

from orgbrief.context.reply import Reply
from orgbrief.context.session import Session
from orgbrief.context.step import may_have_rules, rules_at_step
from orgbrief.errors import NoOrgError
from orgbrief.hosts.hook import DELEGATE, Hook
from orgbrief.library.library import open_library
from orgbrief.rules.step import Step
from orgbrief.sources.repository import repository_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from orgbrief.context.workspace import Workspace


def handle(hook: Hook) -> Reply:
    host, folder = hook.host, hook.project
    if host.delegating_tools:
        _follow_delegation(hook)
    if not (step := host.step(folder or "")):
        return Reply()
    project = _project_of(hook, folder)
    try:
        library = open_library(hook.org, project)
    except NoOrgError:
        return Reply()  # the session's start has said so
    can_hold = not host.is_after_tool
    can_give = host.is_after_tool or host.takes_context_before_tool
    try:
        if not may_have_rules(library, hook.session, step, can_give=can_give):
            return (
                hook.traced(Reply(), step=step.kind) if can_give and library.settings.step_rules else Reply()
            )
    finally:
        library.close()
    from orgbrief.hosts.relay import prepared

    reply = prepared(hook, project, step=step.as_dict(), can_hold=can_hold, can_give=can_give)
    return hook.traced(reply, step=step.kind) if can_give or reply.hold else reply


def prepare(
    hook: Hook,
    workspace: Workspace,
    project: str | None,
    step: dict[str, Any],
    can_hold: bool,
    can_give: bool,
) -> Reply:
    from orgbrief.hosts.transcript import last_requests

    requests = last_requests(hook.host, 1)
    if not requests and hook.session:
        requests = workspace.prompts_of(hook.session)
    taken = Step(**step)
    taken.request = requests[-1] if requests else ""
    library = workspace.library(hook.org, project)
    answer = rules_at_step(library, hook.session, taken, can_hold=can_hold, can_give=can_give)
    return Reply(**vars(answer))


def _follow_delegation(hook: Hook) -> None:
    """Where a subagent's calls carry no id, those between a delegating tool's start and end are its."""
    if not (session := hook.session):
        return
    if hook.host.tool_name in hook.host.delegating_tools:
        session.note(DELEGATE, "" if hook.host.is_after_tool else os.urandom(6).hex())
    elif delegate := session.latest(DELEGATE):
        hook.session = Session(session.identity, delegate)


def _project_of(hook: Hook, folder: str | None) -> str | None:
    """A host names the folder that the shell is in. Outside any repository, the session's project holds."""
    if not folder or not hook.session:
        return folder
    marks = os.path.join(repository_root(folder), ".git"), os.path.join(folder, "org")
    if any(map(os.path.lexists, marks)):
        return folder
    return Session(hook.session.identity).project() or folder
