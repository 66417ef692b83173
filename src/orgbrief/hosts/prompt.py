"""The hook that brings passages with the user's prompt. For a skipped prompt it loads nothing more."""

from __future__ import annotations

from orgbrief.context.reply import Reply
from orgbrief.context.requests import asks_for_nothing
from orgbrief.errors import NoOrgError
from orgbrief.hosts.hook import BRIEF_IS_OWED, DELEGATE, Hook
from orgbrief.hosts.relay import prepared

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.context.workspace import Workspace

_EARLIER_PROMPTS = 3


def handle(hook: Hook) -> Reply:
    if hook.host.delegating_tools and hook.session and hook.session.latest(DELEGATE):
        hook.session.note(DELEGATE, "")  # a subagent that was interrupted has no event after it
    brief, prompt = _owed_brief(hook), _as_typed(hook)
    reply = Reply()
    if not asks_for_nothing(prompt):
        reply = hook.traced(prepared(hook, hook.project, prompt=prompt))
    if brief and hook.session:
        hook.session.note(BRIEF_IS_OWED, False)
        reply.context = f"{hook.traced(Reply(brief)).context}\n\n{reply.context}".strip()
    return reply


def prepare(hook: Hook, workspace: Workspace, project: str | None, prompt: str) -> Reply:
    from orgbrief.context.prompt import reply_to_prompt
    from orgbrief.hosts.transcript import last_requests

    remembered = []
    if hook.session:
        remembered = workspace.prompts_of(hook.session)
        workspace.remember_prompt(hook.session, prompt)

    def earlier_prompts() -> list[str]:
        # Some hosts have recorded this prompt already.
        recorded = [each for each in last_requests(hook.host, _EARLIER_PROMPTS + 1) if each != prompt]
        return (recorded or remembered)[-_EARLIER_PROMPTS:]

    try:
        library = workspace.library(hook.org, project)
    except NoOrgError:
        return Reply()  # the session's start has said so
    return reply_to_prompt(library, hook.session, prompt, earlier_prompts)


def _owed_brief(hook: Hook) -> str:
    """The brief that the host did not take when the context was cleared."""
    if hook.host.takes_context_after_clear or not (hook.session and hook.session.latest(BRIEF_IS_OWED)):
        return ""
    from orgbrief.context.start import Opening

    return Opening(hook.org, hook.project).given_to(hook.session).context


def _as_typed(hook: Hook) -> str:
    """Copilot puts a subagent's brief before its task, and hands both over as the prompt."""
    prompt = hook.host.prompt
    if hook.host.agent and hook.session:
        for brief in hook.session.briefs():
            prompt = prompt.replace(brief.strip(), "").strip()
    return prompt
