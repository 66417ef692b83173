"""Fixtures that the launcher's tests and the real hosts' tests share."""

import shutil

import pytest

from orgbrief.runtime.packages import GROUPS

from plugin.kit import REPOSITORY, Machine, copy_plugin

# From the example handbook.
PROFILE_FACT = "Cold-chain logistics software"
QUESTION = "What size are the batches when we run a backfill?"
ANSWER = "background jobs in batches of 5,000 rows"


@pytest.fixture(scope="session")
def lender(tmp_path_factory):
    """One copy of the plugin and one runtime folder, so that bytecode is compiled once."""
    folder = tmp_path_factory.mktemp("shared")
    machine = Machine(copy_plugin(folder / "Two Words" / "orgbrief"), folder / "home", folder)
    machine.lend_packages("light", *GROUPS)
    return machine


@pytest.fixture
def handbook(project):
    """The project, with the example handbook as its org/."""
    shutil.copytree(REPOSITORY / "org", project / "org")
    return project


@pytest.fixture
def machine(lender, home, handbook):
    """The plugin under a path with a space, with its packages in place."""
    machine = Machine(lender.plugin, home, handbook)
    machine.share_runtime(lender.runtime)
    return machine
