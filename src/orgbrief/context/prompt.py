"""What an agent gets with a prompt: the passages that bear on it."""

from collections.abc import Callable

from orgbrief.context.reply import Reply
from orgbrief.context.session import Session
from orgbrief.library.library import Library


def reply_to_prompt(
    library: Library, session: Session | None, prompt: str, earlier: Callable[[], list[str]]
) -> Reply:
    """`earlier` gives the prompts before this one, oldest first. Only a follow-up needs them."""
    if not library.settings.passages:
        return Reply()
    from orgbrief.context.prompt_passages import passages_for_prompt  # it loads SQLite and the search

    passages = passages_for_prompt(library, session, prompt, earlier)
    return Reply(passages.text, paths=passages.paths, messages=passages.messages)
