"""The events that `orgbrief hook` answers. Each host's adapter says which of them it has."""

START, SUBAGENT, PROMPT = "session-start", "subagent-start", "prompt"


class Event:
    def __init__(self, module: str, seconds: int, *, gives_brief: bool) -> None:
        self.module = module
        """Whose `handle(hook)` answers it. No other event's module is loaded."""
        self.seconds = seconds
        """Inside the manifests' timeouts, past which a host would drop the answer without a word."""
        self.gives_brief = gives_brief


EVENTS = {
    START: Event("orgbrief.hosts.session_start", 50, gives_brief=True),
    SUBAGENT: Event("orgbrief.hosts.subagent_start", 50, gives_brief=True),
    PROMPT: Event("orgbrief.hosts.prompt", 4, gives_brief=False),
}
