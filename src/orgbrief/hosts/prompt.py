"""The hook that brings passages with the user's prompt. For a skipped prompt it loads nothing more."""

from orgbrief.errors import NoOrgError
from orgbrief.hosts.adapters import PROMPT, Host
from orgbrief.library.library import open_library
from orgbrief.runtime import trace

# A slash command, or the tags in which hosts wrap what no person typed.
_NOT_A_REQUEST = r"/[\w:.-]+(?:\s|$)|<(?:task|system|command|local-command|bash|subagent|turn)[-_][\w-]+>"
_ACKNOWLEDGEMENTS = (
    "ok okay k y n yes yep yeah no nope sure fine good great thanks thank you please "
    "continue proceed go on ahead do it that done stop retry try again lgtm sounds looks"
)


def asks_for_nothing(prompt: str) -> bool:
    prompt = prompt.strip()
    if prompt.startswith(("/", "<")):
        import re

        if re.match(_NOT_A_REQUEST, prompt):
            return True
    words = "".join(letter if letter.isalnum() else " " for letter in prompt[:60].lower()).split()
    return len(prompt) <= 60 and set(words) <= set(_ACKNOWLEDGEMENTS.split())


def on_prompt(host: Host, given: str | None, project: str | None) -> tuple[str, list[str]]:
    if not host.takes_passages or asks_for_nothing(host.prompt):
        return "", []
    try:
        library = open_library(given, project)
    except NoOrgError:
        return "", []  # the session's start has said so
    if not library.settings.passages:
        return "", []
    from orgbrief.context.prompt_passages import passages_for_prompt

    try:
        passages = passages_for_prompt(library, host.session, host.prompt)
    finally:
        library.close()
    if passages.text:
        size = len(passages.text.encode())
        trace.record(host.session, trace.INJECTED, PROMPT, host=host.name, paths=passages.paths, bytes=size)
    else:
        trace.record(host.session, trace.SILENT, PROMPT, host=host.name)
    return passages.text, passages.messages
