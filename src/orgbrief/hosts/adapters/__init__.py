"""What differs between hosts. Adding a host is one module here, and its manifest."""

from orgbrief.hosts.adapters.base import Host

__all__ = ["DEFAULT_HOST", "HOST_NAMES", "Host", "adapter_for"]

HOST_NAMES = ("claude", "codex", "copilot", "gemini", "cursor")
DEFAULT_HOST = "claude"


def adapter_for(name: str) -> type[Host]:
    """The class `Name` of the module `name`. A hook has no time to load the other hosts'."""
    adapter: type[Host] = getattr(__import__(f"{__name__}.{name}", fromlist=["*"]), name.title())
    return adapter
