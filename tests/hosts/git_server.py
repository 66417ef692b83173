"""Serves a repository over loopback HTTP, since hosts refuse file:// and clone shallowly."""

import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def git(folder, *arguments):
    settings = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments]
    subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)


class GitServer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}/orgbrief.git"
        git(folder, "init")
        self.publish()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def publish(self):
        git(self.folder, "add", ".")
        git(self.folder, "commit", "-m", "Publish")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        settings = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path.replace("/orgbrief.git", "/.git"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=body, env=settings, capture_output=True).stdout
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_POST = do_GET

    def log_message(self, *_):
        pass
