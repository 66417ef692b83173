"""The hook that gives the brief when a session starts, resumes or has been emptied."""

from orgbrief.context.reply import Reply
from orgbrief.context.start import Opening
from orgbrief.hosts.hook import BRIEF_IS_OWED, Hook
from orgbrief.runtime import paths


def handle(hook: Hook) -> Reply:
    host, session, project = hook.host, hook.session, hook.project
    has_context = host.is_resume and host.keeps_context_on_resume
    # First, so that an emptied context is known as such even if the brief fails.
    can_remember = not session or session.begin(project, afresh=not has_context)
    opening = Opening(hook.org, project)
    if not can_remember:
        opening.warnings.append(f"the cache in {paths.cache_folder()} cannot be written, so all is slower")
    if session and host.drops_start_context:
        session.note(BRIEF_IS_OWED, True)
        return hook.traced(Reply(messages=opening.warnings), reason="the next prompt carries the brief")
    is_repeat = has_context and _is_in_context(hook, opening.text)
    reply = opening.given_to(session)
    if is_repeat:
        return hook.traced(Reply(messages=reply.messages), reason="it has the brief already")
    return hook.traced(reply)


def _is_in_context(hook: Hook, brief: str) -> bool:
    on_record = hook.session.was_last_given(brief) if hook.session else None
    return hook.host.would_repeat(brief) if on_record is None else on_record
