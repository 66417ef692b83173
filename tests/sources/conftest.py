import pytest
from sources.handbooks import WARDROBE, Handbook, git, naming


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def repository(project, tmp_path):
    """The project as a real checkout, whose origin lies in the folder `acme`."""
    git(project, "init")
    git(project, "remote", "add", "origin", tmp_path / "acme" / "service.git")
    return project


@pytest.fixture
def handbook(repository, tmp_path, write):
    """A handbook beside the project's origin, which the project names and has not fetched yet."""
    made = Handbook(tmp_path / "acme" / "handbook.git", {"wardrobe.md": WARDROBE})
    write({"orgbrief.toml": naming(made.bare)})
    return made
