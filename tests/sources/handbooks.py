"""Real git repositories for the tests of sources."""

import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WARDROBE = "# Wardrobe\n\nDivers wear orange suits on the pontoon.\n"


def git(folder, *arguments):
    identity = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "init.defaultBranch=main",
    ]
    done = subprocess.run(
        ["git", "-C", folder, *identity, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


class Handbook:
    """A bare repository, and its owner's clone."""

    def __init__(self, bare, files):
        self.bare, self.clone = bare, bare.with_name(f"{bare.stem}-clone")
        for folder, options in ((self.bare, ["--bare"]), (self.clone, [])):
            folder.mkdir(parents=True)
            git(folder, "init", *options)
        self.push(files)

    def push(self, files, *commit_options):
        git(put(self.clone, files), "add", "--all", "--force")
        git(self.clone, "commit", "--message", "Change", *commit_options)
        git(self.clone, "push", "--force", self.bare, "HEAD")
        return git(self.clone, "rev-parse", "HEAD")


def naming(address, name="handbook", **keys):
    lines = [f'{key} = "{value}"' for key, value in {"name": name, "git": address, **keys}.items()]
    return "\n".join(["[[sources]]", *lines, ""])


@contextmanager
def loopback_server(answer):
    """Gives its URL and the requests that it has had. `answer(handler)` replies."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            answer(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def refuse(handler):
    handler.send_response(401)
    handler.send_header("WWW-Authenticate", 'Basic realm="handbook"')
    handler.end_headers()
