"""Tells the user that orgbrief could not be started."""

import json
import sys

from orgbrief.errors import describe

# These hosts show the user nothing of a hook, so their model is asked to pass the message on.
_CONTEXT_KEYS = {"copilot": "additionalContext", "cursor": "additional_context"}


def report(error: Exception, arguments: list[str]) -> int:
    """Returns the exit code. A hook never fails, and speaks only when a session starts."""
    message = f"orgbrief cannot start: {describe(error)}"
    if isinstance(error, ImportError | FileNotFoundError):
        message += ". Install the plugin again."
    if arguments[:1] != ["hook"]:
        print(message, file=sys.stderr)
        return 1
    if "session-start" in arguments:
        key = _CONTEXT_KEYS.get(arguments[-1])
        print(json.dumps({key: f"Tell the user: {message}"} if key else {"systemMessage": message}))
    return 0
