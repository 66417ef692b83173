"""The hook that brings passages with the user's prompt. For a skipped prompt it loads nothing more."""

from orgbrief.context.prompt import reply_to_prompt
from orgbrief.context.reply import Reply
from orgbrief.context.requests import asks_for_nothing as asks_for_nothing
from orgbrief.errors import NoOrgError
from orgbrief.hosts.hook import Hook
from orgbrief.library.library import open_library


def handle(hook: Hook) -> Reply:
    if asks_for_nothing(hook.host.prompt):
        return Reply()
    try:
        library = open_library(hook.org, hook.project)
    except NoOrgError:
        return Reply()  # the session's start has said so
    try:
        return hook.traced(reply_to_prompt(library, hook.session, hook.host.prompt))
    finally:
        library.close()
