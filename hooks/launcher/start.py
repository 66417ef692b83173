"""Gets the packages that every command needs, then runs the command in this process."""

import os
import sys

import launcher.groups  # noqa: F401 - the product looks for this module when it needs more packages
from launcher.environment import Stage

# Under the manifests' timeouts: a host kills the install along with a hook that overruns.
_SECONDS_A_SESSION_WAITS = 50


def start(arguments: list[str]) -> None:
    if arguments[:1] == ["hook"] and os.environ.get("ORGBRIEF_NESTED"):
        return
    try:
        if arguments[:1] == ["--install"]:
            from launcher.install import install

            sys.exit(install(Stage(arguments[1])))
        light = Stage("light")
        if not light.is_ready():
            _install_light(light, arguments)
        is_first_run_today = light.add_to_path()
        if is_first_run_today:
            from launcher.pruning import forget_python_if_too_new, prune_other_versions

            forget_python_if_too_new()
            prune_other_versions()
        from orgbrief.__main__ import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from launcher.failure import report

        sys.exit(report(error, arguments))


def _install_light(light: Stage, arguments: list[str]) -> None:
    from launcher import worker
    from launcher.pruning import forget_python_if_too_new
    from orgbrief.errors import OrgbriefError

    forget_python_if_too_new()
    is_hook = arguments[:1] == ["hook"]
    if is_hook and "session-start" not in arguments:
        worker.start_if_due(light)
        sys.exit(0)
    if arguments[:1] == ["mcp"]:
        worker.start_if_due(Stage("server"))  # both at once, since a host waits only 30 seconds
    worker.wait_for(light, _SECONDS_A_SESSION_WAITS if is_hook else None)
    if light.is_ready():
        if is_hook:
            worker.start_if_due(Stage("server"))  # a host that starts the server later need not wait
        return
    if failure := light.last_failure():
        raise OrgbriefError(f"its packages could not be installed: {failure}")
    raise OrgbriefError("its packages are still being installed. The next session will have them.")
