"""What differs between hosts. Adding a host is one module here, and its manifest."""

from orgbrief.hosts.adapters.base import Host
from orgbrief.hosts.adapters.claude import Claude
from orgbrief.hosts.adapters.codex import Codex
from orgbrief.hosts.adapters.copilot import Copilot
from orgbrief.hosts.adapters.cursor import Cursor
from orgbrief.hosts.adapters.gemini import Gemini

__all__ = ["DEFAULT_HOST", "HOSTS", "Host"]

HOSTS: dict[str, type[Host]] = {host.name: host for host in (Claude, Codex, Copilot, Gemini, Cursor)}
DEFAULT_HOST = Claude.name
