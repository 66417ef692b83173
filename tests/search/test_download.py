"""Getting a model's files, from a hub and a proxy that the test runs on loopback."""

import hashlib
import os
import select
import socket
import socketserver
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest

from loopback import serving

CONTENT = b"the weights"
REVISION = "a" * 40
MODEL = f"""
from orgbrief.search.embedding import model_files
from orgbrief.search.embedding.model import Download, Model, ModelError
weights = Download("weights.bin", 60_000_000, "{hashlib.sha256(CONTENT).hexdigest()}")
model = Model("tiny", "acme/tiny", "{REVISION}", (weights,), ("model",), 64, (), lambda model: None)
"""
FETCH = """
try:
    model_files.fetch(model, print)
except ModelError as error:
    raise SystemExit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.seen.append((self.path, self.headers.get("Authorization")))
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.send_header("ETag", '"one"')
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content)


class Socks5(socketserver.BaseRequestHandler):
    """Connects every client to the test's hub."""

    def handle(self):
        self.request.recv(64)
        self.request.sendall(b"\x05\x00")
        self.server.seen.append(self.request.recv(300))
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(self.server.hub) as hub:
            other = {hub: self.request, self.request: hub}
            while data := (source := select.select([*other], [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture
def hub(command, monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("HF_"):
            monkeypatch.delenv(name)
    with serving(Hub) as server:
        server.content = CONTENT
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_address[1]}")
        yield server


@pytest.fixture
def weights(home):
    return home / ".cache" / "orgbrief" / "models" / REVISION / "weights.bin"


def fetch(script=FETCH):
    """In a process of its own, since the hub's client reads the environment once."""
    return subprocess.run([sys.executable, "-P", "-c", MODEL + script], capture_output=True, text=True)


def test_download_is_announced_sends_no_token_and_leaves_only_the_file(hub, home, weights, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "the-users-own")
    assert "acme/tiny (60 MB)" in fetch().stdout
    assert set(hub.seen) == {(f"/acme/tiny/resolve/{REVISION}/weights.bin", None)}
    assert [path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock"] == [weights]
    assert os.listdir(home / ".cache") == ["orgbrief"]

    hub.seen.clear()
    again = fetch()
    assert (again.returncode, again.stdout, hub.seen) == (0, "", [])


def test_download_in_the_background_is_told_of_once_when_it_is_over(hub):
    told, told_again = fetch(
        "model_files.fetch(model)" + "\nprint([model_files.notice(model)])" * 2
    ).stdout.splitlines()
    assert "(60 MB)" in told and told_again == "['']"


def test_file_with_another_hash_is_refused(hub, weights):
    hub.content = b"other weights"
    assert "is not that model" in fetch().stderr
    assert not any(weights.parent.iterdir())


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_download_goes_through_a_socks_proxy(hub, weights, monkeypatch, scheme):
    with serving(Socks5) as proxy:
        proxy.hub = hub.server_address
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}/")
        assert fetch().returncode == 0
    assert proxy.seen and weights.read_bytes() == CONTENT
