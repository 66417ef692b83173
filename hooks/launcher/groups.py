"""Installs the groups of packages that the product asks for, through `orgbrief.runtime.packages`."""

import sys

from launcher.environment import Stage

_stages: dict[str, Stage] = {}


def activate(group: str) -> bool:
    """Puts the group on the path if it is installed, and says whether it is."""
    stage = _stage(group)
    if stage.packages not in sys.path and stage.is_ready():
        stage.add_to_path()
    return stage.packages in sys.path


def install_in_background(group: str) -> None:
    from launcher import worker

    worker.start_if_due(_stage(group))


def install_and_wait(group: str, seconds: float | None) -> None:
    from launcher import worker

    # A caller that has little time is a hook, and comes back at every prompt.
    if seconds is None or not last_failure(group) or worker.is_due(_stage(group)):
        worker.wait_for(_stage(group), seconds)


def last_failure(group: str) -> str:
    return _stage(group).last_failure()


def _stage(group: str) -> Stage:
    if group not in _stages:
        _stages[group] = Stage(group)
    return _stages[group]
