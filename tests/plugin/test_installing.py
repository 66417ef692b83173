"""The install, with the real pip and small wheels made on the spot."""

import hashlib
import os
import random
import shutil
import signal
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from plugin.kit import MANIFESTS, Machine, copy_plugin, files_in, notice_of, wait_until

KILL_ROUNDS = int(os.environ.get("KILLS", "4"))
# Stands in for the package: says which groups it can import, again for each further line of `mcp`'s input.
MAIN = """
import importlib.util, json, sys
from orgbrief.runtime import packages

def main():
    if sys.argv[1] == "index":
        try:
            packages.require("model", seconds=float(sys.argv[2]) if sys.argv[2:] else None)
        except packages.PackagesError as error:
            print(error, file=sys.stderr)
    while True:
        import toy
        model = packages.request("model") and bool(importlib.util.find_spec("toy_model"))
        print(json.dumps({"light": toy.LAST, "model": model}), flush=True)
        if sys.argv[1] != "mcp" or not sys.stdin.readline():
            sys.exit(0)
"""
LIGHT = {"light": 199, "model": False}
LIGHT_LINE, BOTH_LINE = '{"light": 199, "model": false}\n', '{"light": 199, "model": true}\n'


def locked_wheel(folder, name, files):
    """Makes the wheel, and returns its entry in a lock file."""
    path = folder / f"{name}-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{name}/{file}", text)
        wheel.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(
            f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")
    return f"{name}==1 \\\n    --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}\n"


@pytest.fixture
def toy(tmp_path, home, project):
    """A machine where nothing is installed yet, whose only index is a folder of wheels."""
    machine = Machine(copy_plugin(tmp_path / "Two Words"), home, project)
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    # Importing `toy` needs every one of its files, so half an install cannot pass for a whole.
    parts = {f"part{number}.py": "" for number in range(200)}
    parts["__init__.py"] = "for LAST in range(200): __import__(f'toy.part{LAST}')"
    locks = machine.plugin / "locks"
    (locks / "light.txt").write_text(locked_wheel(wheels, "toy", parts))
    (locks / "model.txt").write_text(locked_wheel(wheels, "toy_model", {"__init__.py": ""}))
    (machine.plugin / "src" / "orgbrief" / "__main__.py").write_text(MAIN)
    machine.environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_CONFIG_FILE": os.devnull}
    return machine


def go_offline(machine):
    return machine.environment.pop("PIP_FIND_LINKS")


def add_gated_uv(machine):
    """A uv that counts its calls, waits for the returned file to appear, and leaves the work to pip."""
    gate = machine.home / "gate"
    machine.add_tool(
        "uv", f"echo >>'{machine.home}/calls'; until [ -e '{gate}' ]; do sleep 0.05; done; exit 1"
    )
    return gate


def installs(machine):
    return len((machine.home / "calls").read_text())


def test_first_start_installs_and_runs_whatever_the_project_and_pips_settings(toy):
    (toy.project / "pyproject.toml").write_text("[project\nbroken")
    (toy.project / "pip.py").write_text("raise SystemExit('the project ran')")
    (toy.home / "pip.conf").write_text("[global]\nrequire-virtualenv = true\nuser = true\n")
    toy.environment |= {
        "PYTHONPATH": str(toy.project),
        "PIP_CONFIG_FILE": str(toy.home / "pip.conf"),
        "PIP_REQUIRE_VIRTUALENV": "1",
        "PIP_USER": "1",
        "PIP_PREFIX": str(toy.project),
    }
    before = files_in(toy.project), files_in(toy.plugin)
    assert toy.hook("claude", "session-start") == LIGHT
    assert (files_in(toy.project), files_in(toy.plugin)) == before
    assert toy.cache.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not shutil.which("uv"), reason="there is no uv on the PATH")
def test_uv_is_used_where_there_is_one(toy):
    (toy.project / "pyproject.toml").write_text("[project\nbroken")
    (toy.tools / "uv").symlink_to(shutil.which("uv"))
    toy.environment |= {"UV_FIND_LINKS": go_offline(toy), "UV_OFFLINE": "1"}
    assert toy.hook("claude", "session-start") == LIGHT
    assert files_in(toy.project) == [".git", "pyproject.toml"]


def test_two_first_runs_at_once_install_once(toy):
    gate = add_gated_uv(toy)
    runs = [toy.start(toy.launcher("summary")) for _ in range(2)]
    for run in runs:
        assert "installing" in run.stderr.readline()
    gate.touch()
    assert [run.communicate()[0] for run in runs] == [LIGHT_LINE] * 2
    assert installs(toy) == 1


def test_prompt_never_waits_for_an_install(toy):
    gate = add_gated_uv(toy)
    del toy.environment["ORGBRIEF_NO_BACKGROUND"]
    assert [toy.hook("claude", "prompt") for _ in range(3)] == [{}] * 3
    gate.touch()
    wait_until((toy.stage_folder("light") / "packages").exists)
    assert installs(toy) == 1


def test_model_follows_in_the_background_and_reaches_a_running_server(toy):
    toy.orgbrief("summary")
    gate = add_gated_uv(toy)
    del toy.environment["ORGBRIEF_NO_BACKGROUND"]
    # The hook's output ends while the install is held up, so that holds none of its pipes.
    assert toy.hook("claude", "session-start") == LIGHT
    with toy.start(toy.launcher("mcp")) as server:
        assert server.stdout.readline() == LIGHT_LINE
        gate.touch()
        wait_until((toy.stage_folder("model") / "packages").exists)
        assert server.communicate("\n")[0] == BOTH_LINE
    assert installs(toy) == 1


def test_index_waits_for_the_model_and_goes_on_without_it_offline(toy):
    assert toy.orgbrief("summary").stdout == LIGHT_LINE
    wheels = go_offline(toy)
    offline = toy.orgbrief("index")
    assert offline.stdout == LIGHT_LINE
    assert "the search model could not be installed" in offline.stderr
    assert toy.orgbrief("index", PIP_FIND_LINKS=wheels).stdout == BOTH_LINE


def test_failed_background_install_is_left_alone_for_a_while(toy):
    toy.orgbrief("summary")
    wheels = go_offline(toy)
    toy.orgbrief("index")
    log = toy.stage_folder("model") / "install.log"
    toy.environment |= {"PIP_FIND_LINKS": wheels, "ORGBRIEF_NO_BACKGROUND": ""}
    toy.hook("claude", "prompt")
    assert "check the network" in log.read_text()
    os.utime(log, (0, 0))
    toy.hook("claude", "prompt")
    wait_until((log.parent / "packages").exists)


def test_group_that_nothing_asks_for_is_not_installed(toy):
    assert toy.orgbrief("index", ORGBRIEF_NO_BACKGROUND="").stdout == BOTH_LINE
    assert {folder.name.partition("-")[0] for folder in toy.runtime.iterdir()} == {
        "bytecode",
        "light",
        "model",
    }


def test_install_goes_on_when_the_wait_for_it_ends(toy):
    toy.orgbrief("summary")
    gate = add_gated_uv(toy)
    assert "not installed yet" in toy.orgbrief("index", "0.1").stderr
    gate.touch()
    wait_until((toy.stage_folder("model") / "packages").exists)


def test_machine_without_a_build_of_the_model_is_told_so_and_tries_no_install(toy):
    main = toy.plugin / "src" / "orgbrief" / "__main__.py"
    main.write_text(
        f"import platform; platform.libc_ver = lambda: ('', ''); platform.mac_ver = lambda: ['13']{MAIN}"
    )
    done = toy.orgbrief("index", ORGBRIEF_NO_BACKGROUND="")
    assert done.stdout == LIGHT_LINE
    assert "onnxruntime has no build for" in done.stderr
    assert not toy.stage_folder("model").exists()


def test_missing_build_is_not_blamed_on_the_network(toy):
    wheel = Path(toy.environment["PIP_FIND_LINKS"], "toy-1-py3-none-any.whl")
    shutil.copy(wheel, wheel.with_name("toy-0.9-py3-none-any.whl"))
    wheel.rename(wheel.with_name("toy-1-cp27-cp27m-win32.whl"))
    complaint = toy.orgbrief("summary").stderr
    assert "no build of toy==1 for Python 3." in complaint
    assert "network" not in complaint


@pytest.mark.parametrize("host", MANIFESTS)
def test_failed_install_is_told_at_the_start_of_a_session(toy, host):
    go_offline(toy)
    assert "check the network" in notice_of(host, toy.hook(host, "session-start"))


def test_failed_install_fails_a_command_and_the_next_try_works(toy):
    wheels = go_offline(toy)
    done = toy.orgbrief("summary")
    assert (done.returncode, done.stdout) == (1, "")
    assert "No matching distribution" in Path(done.stderr.rpartition("See ")[2].strip()).read_text()
    assert toy.hook("claude", "prompt") == {}
    assert toy.orgbrief("summary", PIP_FIND_LINKS=wheels).stdout == LIGHT_LINE


def test_package_that_differs_from_the_lock_is_refused(toy):
    locked_wheel(Path(toy.environment["PIP_FIND_LINKS"]), "toy", {"__init__.py": "LAST = 0"})
    assert toy.orgbrief("summary").returncode == 1
    assert "DO NOT MATCH THE HASHES" in (toy.stage_folder("light") / "install.log").read_text()


def test_cache_that_cannot_be_made_is_named(toy):
    (toy.home / ".cache").write_text("a file in the way")
    assert str(toy.home / ".cache") in toy.hook("claude", "session-start")["systemMessage"]


def test_new_lock_gets_new_packages_and_the_old_go_once_unused(toy):
    toy.orgbrief("summary")
    old = toy.stage_folder("light")
    with (toy.plugin / "locks" / "light.txt").open("a") as lock:
        lock.write("# changed\n")
    toy.orgbrief("summary")
    new = toy.stage_folder("light")
    for days_unused, kept in ((2, {old, new}), (8, {new})):
        for folder in (old, new):
            os.utime(folder, (time.time() - days_unused * 24 * 3600,) * 2)
        assert toy.orgbrief("summary").stdout == LIGHT_LINE
        assert set(toy.runtime.glob("light-*")) == kept


def test_install_killed_at_any_moment_leaves_the_next_run_working(toy):
    chance = random.Random(7)
    stage = toy.stage_folder("light")
    entry = [sys.executable, "-I", "-S", toy.plugin / "hooks" / "launch.py"]
    began = time.monotonic()
    toy.orgbrief("summary")
    seconds = time.monotonic() - began
    # The launcher alone, the install alone (its pip lives on), and the install with its pip.
    victims = [
        (toy.launcher("summary"), os.kill),
        *(([*entry, "--install", "light"], k) for k in (os.kill, os.killpg)),
    ]
    for round_ in range(KILL_ROUNDS):
        shutil.rmtree(stage / "packages")
        command, kill = victims[round_ % len(victims)]
        with toy.start(command) as victim:
            time.sleep(chance.uniform(0, seconds))
            with suppress(ProcessLookupError):
                kill(victim.pid, signal.SIGKILL)
        assert toy.orgbrief("summary").stdout == LIGHT_LINE
