"""A fresh home and a fresh copy, with the real packages."""

import pytest

from plugin.fixtures import PROFILE_FACT
from plugin.kit import NETWORK_SETTINGS, Machine, context_of, copy_plugin, files_in, wait_until


@pytest.mark.network
def test_very_first_start_gives_the_brief_and_the_models_packages_follow(tmp_path, home, handbook):
    machine = Machine(copy_plugin(tmp_path / "Two Words"), home, handbook)
    machine.environment |= NETWORK_SETTINGS
    before = files_in(handbook), files_in(machine.plugin)

    assert PROFILE_FACT in context_of("claude", machine.hook("claude", "session-start"))

    machine.orgbrief("--help", ORGBRIEF_NO_BACKGROUND="")
    model = machine.stage_folder("model")
    wait_until(lambda: (model / "install.log").stat().st_size or (model / "packages").exists())
    indexed = machine.orgbrief("index")
    assert indexed.returncode == 0, indexed.stderr
    assert (model / "packages" / "onnxruntime").is_dir()
    assert sum(path.lstat().st_size for path in machine.runtime.rglob("*")) < 250_000_000
    assert (files_in(handbook), files_in(machine.plugin)) == before
