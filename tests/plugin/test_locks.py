"""When one of these fails, `sh scripts/lock` mends it."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from plugin.kit import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))


def text_of(lock):
    return (REPOSITORY / "locks" / f"{lock}.txt").read_text(encoding="utf-8")


def pins(lock):
    return set(re.findall(r"^([\w.-]+)==(\S+)", text_of(lock), re.MULTILINE))


@pytest.mark.parametrize(
    ("locks", "wanted"),
    [
        (["light", "model"], PROJECT["project"]["dependencies"]),
        (["dev"], PROJECT["dependency-groups"]["dev"]),
    ],
    ids=["plugin", "dev"],
)
def test_locks_meet_pyproject(locks, wanted):
    pinned = set().union(*map(pins, locks))
    for requirement in map(Requirement, wanted):
        versions = [version for name, version in pinned if name == canonicalize_name(requirement.name)]
        assert versions, f"{requirement.name} is not locked"
        assert all(version in requirement.specifier for version in versions), requirement


def test_tests_run_on_the_versions_that_users_get():
    assert pins("light") | pins("model") <= pins("dev")


def test_model_packages_are_kept_out_of_the_first_stage():
    light, model = ({name for name, _ in pins(lock)} for lock in ("light", "model"))
    assert {"numpy", "onnxruntime", "tokenizers", "huggingface-hub"} <= model
    assert not light & model


@pytest.mark.parametrize("lock", ["light", "model", "dev"])
def test_lock_hashes_every_package_and_names_no_registry(lock):
    assert len(re.findall(r"==.* \\\n +--hash=sha256:", text_of(lock))) == len(pins(lock))
    assert "://" not in text_of(lock)
