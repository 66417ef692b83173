"""`orgbrief hook`: whatever happens, it answers in time, says what went wrong and exits 0."""

from __future__ import annotations

import _thread
import os
import sys
import time

from orgbrief.brief.cached import without_brief
from orgbrief.context.session import Session
from orgbrief.errors import OrgbriefError, describe
from orgbrief.hosts.adapters import HOSTS, PROMPT, START, SUBAGENT, Claude, Host
from orgbrief.hosts.payload import read_payload
from orgbrief.runtime import quick_json, trace
from orgbrief.sources.first_folder import working_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# Inside the manifests' timeouts, past which a host would drop the answer without a word.
_SECONDS = {START: 50, SUBAGENT: 50, PROMPT: 4}
_USAGE = f"hook {'|'.join(_SECONDS)} --host {'|'.join(HOSTS)} [--org DIR]"


def run_hook(arguments: list[str]) -> NoReturn:
    try:
        if not os.environ.get("ORGBRIEF_NESTED"):
            _Call().run(arguments)
    finally:
        os._exit(0)


class _Call:
    def __init__(self) -> None:
        self.event = ""
        self.host: Host = Claude({})
        self.messages: list[str] = []
        self.answering = _thread.allocate_lock()

    def run(self, arguments: list[str]) -> None:
        try:
            self.event, options = _parse(arguments)
            _thread.start_new_thread(self.give_up_in_time, ())
            self.host = HOSTS[options["--host"]](self.payload())
            if self.event == PROMPT:
                from orgbrief.hosts.prompt import on_prompt as handle
            elif self.event == START:
                from orgbrief.hosts.start import session_start as handle
            else:
                from orgbrief.hosts.start import subagent_start as handle
            context, messages = handle(
                self.host, options.get("--org"), self.host.project or working_project()
            )
            self.answer(context, messages)
        except BaseException as error:
            self.fail(describe(error), type(error).__name__)

    def payload(self) -> dict[str, object]:
        try:
            return read_payload()
        except OrgbriefError as error:
            self.messages.append(str(error))
            return {}

    def give_up_in_time(self) -> None:
        time.sleep(_SECONDS[self.event])
        self.fail(
            f"the {self.event} hook gave up after {_SECONDS[self.event]} s; it goes on next time", "timeout"
        )

    def fail(self, cause: str, kind: str) -> None:
        trace.record(self.host.session, trace.FAILED, self.event or "hook", host=self.host.name, reason=kind)
        cause = cause[:1000]
        self.answer(without_brief(cause) if self.event in (START, SUBAGENT) else "", [cause])

    def answer(self, context: str, messages: list[str]) -> None:
        with self.answering:
            messages = [*self.messages, *messages]
            if messages and self.event == PROMPT:  # a lasting fault is told once in a session
                untold = Session(self.host.session or time.strftime("%F")).claim(messages) or ()
                messages = [message for message in messages if message in untold]
            message = f"orgbrief: {'; '.join(messages)}" if messages else ""
            output = self.host.answer(self.event, context, message)
            if message and "systemMessage" not in output:
                sys.stderr.buffer.write(f"{message}\n".encode(errors="replace"))
                sys.stderr.flush()
            if output:
                sys.stdout.buffer.write(f"{quick_json.dumps(output)}\n".encode())
                sys.stdout.flush()
            os._exit(0)


def _parse(arguments: list[str]) -> tuple[str, dict[str, str]]:
    """By hand, since argparse is slow to load and exits 2, which blocks the user's prompt."""
    words = iter(
        [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    )
    events, options = [], {"--host": Claude.name}
    for word in words:
        if word in ("--host", "--org"):
            options[word] = next(words, "")
        else:
            events.append(word)
    if len(events) != 1 or events[0] not in _SECONDS or options["--host"] not in HOSTS:
        raise OrgbriefError(f"cannot run `hook {' '.join(arguments)}`; the form is `{_USAGE}`")
    return events[0], options
