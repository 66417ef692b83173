"""The hook that gives the brief to a subagent, unless it was forked with its parent's context."""

from orgbrief.context.reply import Reply
from orgbrief.context.start import Opening
from orgbrief.hosts.hook import Hook


def handle(hook: Hook) -> Reply:
    subagent = hook.session if hook.host.agent else None
    brief = Opening(hook.org, hook.project).given_to(subagent).context
    if subagent and hook.host.would_repeat(brief):
        return hook.traced(Reply(), reason="it has the brief already")
    return hook.traced(Reply(brief))  # the user had the warnings when the session started
