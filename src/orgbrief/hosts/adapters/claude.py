"""Claude Code."""

from orgbrief.hosts.adapters.base import Host


class Claude(Host):
    name = "claude"
