"""Servers that a test runs on loopback."""

import socketserver
import threading
from contextlib import contextmanager


@contextmanager
def serving(handler):
    """The server has a list `seen`, for its handler to fill."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads, server.seen = True, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
