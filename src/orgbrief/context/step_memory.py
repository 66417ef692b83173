"""What one agent's steps have had, and how much more its inferred rules may take."""

from __future__ import annotations

from orgbrief import limits
from orgbrief.runtime.digest import digest_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.context.session import Session
    from orgbrief.rules.command import Command
    from orgbrief.rules.effects import Effects

ALLOWANCE_BYTES = 24_000
"""Of inferred rules, for one agent until its context is emptied."""
SPENT = "allowance:spent"
"""Claimed when the agent is told that no more rules will be inferred."""

_LOOKS_AT_A_FILE = 4
# Each step may take this share of what is left, so that late steps still get their likeliest rules.
_SHARE_OF_WHAT_IS_LEFT = 1 / 5
_SMALLEST_STEP_BYTES = 900
_BYTES_THAT_DOUBLE_THRIFT = 5_000
_FAREWELL_BYTES = 300


class StepMemory:
    """With no session, nothing is known to have been given."""

    def __init__(self, session: Session | None) -> None:
        self._session = session
        self.had = session.claimed() if session else set()

    def files_to_judge(self, effects: Effects) -> dict[str, str]:
        """By path, the key of this look at each written file. A file's later edits get none."""
        looks = {}
        for path in () if SPENT in self.had else effects.files_to_judge():
            keys = (_look(path, number) for number in range(_LOOKS_AT_A_FILE))
            if key := next((key for key in keys if key not in self.had), None):
                looks[path] = key
        return looks

    def commands_to_judge(self, effects: Effects) -> dict[str, Command]:
        """By key, the commands that have not been run before."""
        commands = () if SPENT in self.had else effects.commands_to_judge()
        keyed = {_look(command.words, 0): command for command in commands}
        return {key: command for key, command in keyed.items() if key not in self.had}

    def has_judged(self, path: str) -> bool:
        return _look(path, 0) in self.had

    def room(self) -> int:
        """For this step's inferred rules; 0 once the allowance is spent."""
        left = ALLOWANCE_BYTES - _FAREWELL_BYTES - self._spent()
        share = max(int(left * _SHARE_OF_WHAT_IS_LEFT), _SMALLEST_STEP_BYTES)
        return min(share, limits.STEP_BYTES) if left >= _SMALLEST_STEP_BYTES else 0

    def thrift(self) -> float:
        """Rises from 1 as the allowance goes, so that weak rules now leave room for strong ones later."""
        return float(2 ** (self._spent() / _BYTES_THAT_DOUBLE_THRIFT))

    def _spent(self) -> int:
        return self._session.spent() if self._session else 0


def _look(subject: object, number: int) -> str:
    return f"look:{digest_of(subject)}:{number}"
