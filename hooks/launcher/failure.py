"""Tells the user that orgbrief could not be started."""

import json
import sys

from orgbrief.errors import describe


def report(error: Exception, arguments: list[str]) -> int:
    """Returns the exit code. A hook never fails, and speaks only when a session starts."""
    message = f"orgbrief cannot start: {describe(error)}"
    if isinstance(error, ImportError | FileNotFoundError):
        message += ". Install the plugin again."
    if arguments[:1] != ["hook"]:
        print(message, file=sys.stderr)
        return 1
    if "session-start" in arguments:
        try:
            from orgbrief.hosts.adapters import DEFAULT_HOST, HOST_NAMES, adapter_for

            host = adapter_for(arguments[-1] if arguments[-1] in HOST_NAMES else DEFAULT_HOST)({})
        except ImportError:
            return 1  # the manifest's own command then speaks
        print(json.dumps(host.notice(message)))
    return 0
