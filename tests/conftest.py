import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from orgbrief.library.library import Library

REPOSITORY = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home of its own, and starts no background process."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("ORGBRIEF_", "XDG_", "CLAUDE_", "COPILOT_", "CURSOR_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("ORGBRIEF_NO_BACKGROUND", "1")
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A repository with no org/ yet, as the current folder."""
    folder = tmp_path / "project"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def write(project):
    """write({"a/b.md": text or bytes}) puts files in the project's org/, and returns that folder."""

    def write(files):
        for name, content in files.items():
            path = project / "org" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return project / "org"

    return write


@pytest.fixture
def make_library(write):
    """make_org({"a.md": text}) writes the pages and opens the folder."""
    opened = []

    def make_library(files):
        opened.append(Library(str(write(files))))
        return opened[-1]

    yield make_library
    for library in opened:
        library.close()


@pytest.fixture
def user_settings(home):
    """user_settings(toml) writes the user's settings file."""

    def user_settings(text):
        from orgbrief.runtime import user_folders

        path = Path(user_folders.user_settings_file())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return user_settings


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(project, capsys, monkeypatch):
    """cli("search", "leave") runs a command in this process, which is quick."""

    def cli(*arguments, stdin=""):
        from orgbrief.commands import run

        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        code = run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return cli


@pytest.fixture
def command(monkeypatch):
    """The argument list that runs orgbrief from this checkout, in a process of its own."""
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY / "src"))
    return [sys.executable, "-P", "-m", "orgbrief"]


@pytest.fixture
def hook(project, command):
    """hook("prompt", prompt="...") runs the real hook as a host would. Returns its JSON, {} if silent."""

    def hook(event, host="claude", **payload):
        payload = {"session_id": "one", "cwd": str(project), **payload}
        done = subprocess.run(
            [*command, "hook", event, "--host", host], input=json.dumps(payload).encode(), capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    return hook


@pytest.fixture(scope="session")
def downloaded_model(tmp_path_factory):
    from orgbrief.search.embedding import model_files
    from orgbrief.search.embedding.model import ModelError
    from orgbrief.search.embedding.models import MINILM

    cache = tmp_path_factory.mktemp("model")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        try:
            model_files.fetch(MINILM)
        except ModelError as error:
            pytest.skip(str(error))
    return cache / "orgbrief" / "models"


@pytest.fixture
def with_model(downloaded_model, home):
    """The embedding model is in this home's cache."""
    from orgbrief.search.embedding.model import encoder_of

    shutil.copytree(downloaded_model, home / ".cache" / "orgbrief" / "models", copy_function=os.link)
    encoder_of.cache_clear()


@pytest.fixture
def mcp(project, command):
    """A real server, and a scripted client on its stdio."""
    with subprocess.Popen(
        [*command, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        yield Client(server)
    assert server.returncode == 0, "the server must end when its client does"


class Client:
    def __init__(self, server):
        self.server = server
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        self.greeting = self.request("initialize", hello)["result"]
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))

    def send(self, line):
        print(line, file=self.server.stdin, flush=True)

    def request(self, method, params=None):
        self.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}))
        while (reply := json.loads(self.server.stdout.readline())).get("id") != 1:
            continue
        return reply

    def call(self, tool, **arguments):
        """Whether it is an error, and the text."""
        result = self.request("tools/call", {"name": tool, "arguments": arguments})["result"]
        return result.get("isError", False), result["content"][0]["text"]
