"""Gets the packages that a command needs, then runs it in this process."""

import os
import sys

from launcher.environment import Stage
from launcher.pruning import prune_daily

_NEED_THE_MODEL = ("index", "bakeoff")
# Under the manifests' timeouts: a host kills the install along with a hook that overruns.
_SECONDS_A_SESSION_WAITS = 50


def start(runtime: str, arguments: list[str]) -> None:
    if arguments[:1] == ["hook"] and os.environ.get("ORGBRIEF_NESTED"):
        return
    try:
        light, model = Stage(runtime, "light"), Stage(runtime, "model")
        light.add_to_path()
        model.add_to_path()
        if arguments[:1] == ["--install"]:
            from launcher.install import install

            sys.exit(install(light if arguments[1] == light.name else model))
        if not light.is_ready():
            _get_light(light, arguments)
        if not model.is_ready():
            _get_model(model, arguments)
        prune_daily(light, model)
        from orgbrief.__main__ import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from launcher.failure import report

        sys.exit(report(error, arguments))


def _get_light(light: Stage, arguments: list[str]) -> None:
    from launcher import worker

    if arguments[:1] != ["hook"]:
        worker.wait_for(light, announce=True)
    elif "session-start" in arguments:
        worker.wait_for(light, seconds=_SECONDS_A_SESSION_WAITS)
    else:
        worker.start_if_due(light)
        sys.exit(0)


def _get_model(model: Stage, arguments: list[str]) -> None:
    from launcher import worker
    from orgbrief.errors import OrgbriefError

    if not arguments or arguments[0] not in _NEED_THE_MODEL or {"-h", "--help"} & set(arguments):
        worker.start_if_due(model)
        return
    try:
        worker.wait_for(model, announce=True)
    except OrgbriefError as error:
        print(f"orgbrief: {error} Keywords serve meanwhile.", file=sys.stderr)
