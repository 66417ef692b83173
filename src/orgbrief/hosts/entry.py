"""`orgbrief hook`: whatever happens, it answers in time, says what went wrong and exits 0."""

from __future__ import annotations

import _thread
import os
import sys
import time

from orgbrief.context.reply import Reply
from orgbrief.context.session import Session
from orgbrief.errors import OrgbriefError, describe
from orgbrief.hosts.adapters import DEFAULT_HOST, HOST_NAMES, adapter_for
from orgbrief.hosts.events import EVENTS
from orgbrief.hosts.hook import Hook
from orgbrief.hosts.payload import read_payload
from orgbrief.runtime import quick_json, trace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_USAGE = f"hook {'|'.join(EVENTS)} --host {'|'.join(HOST_NAMES)} [--org DIR]"
_NO_EVENT = "hook"


def run_hook(arguments: list[str]) -> NoReturn:
    try:
        if not os.environ.get("ORGBRIEF_NESTED"):
            _Run().run(arguments)
    finally:
        os._exit(0)


class _Run:
    """Answers once: with the handler's reply, or with a failure, whichever thread comes first."""

    def __init__(self) -> None:
        self.hook = Hook(_NO_EVENT, adapter_for(DEFAULT_HOST)({}), None)
        self.messages: list[str] = []
        self.answering = _thread.allocate_lock()

    def run(self, arguments: list[str]) -> None:
        try:
            event, host, org = _parse(arguments)
            self.hook = Hook(event, adapter_for(host)(self.payload()), org)
            _thread.start_new_thread(self.give_up_after, (EVENTS[event].seconds,))
            reply = EVENTS[event].handler.handle(self.hook)
            self.answering.acquire()
            self.answer(reply)
        except BaseException as error:
            self.fail(describe(error), type(error).__name__)

    def payload(self) -> dict[str, object]:
        try:
            return read_payload()
        except OrgbriefError as error:
            self.messages.append(str(error))
            return {}

    def give_up_after(self, seconds: int) -> None:
        time.sleep(seconds)
        self.fail(f"the {self.hook.event} hook gave up after {seconds} s; it goes on next time", "timeout")

    def fail(self, cause: str, kind: str) -> None:
        self.answering.acquire()
        self.hook.trace(trace.FAILED, reason=kind)
        if self.hook.session:
            self.hook.session.withdraw()
        reply = Reply(messages=[cause[:1000]])
        if (event := EVENTS.get(self.hook.event)) and event.gives_brief:
            from orgbrief.brief.cached import without_brief

            reply.context = without_brief(cause[:1000])
        self.answer(reply)

    def answer(self, reply: Reply) -> NoReturn:
        try:
            host, message = self.hook.host, self.message([*self.messages, *reply.messages])
            if message and not host.shows_messages:
                sys.stderr.buffer.write(f"{message}\n".encode(errors="replace"))
                sys.stderr.flush()
            if output := host.output(self.hook.event, reply.context, message, hold=reply.hold):
                sys.stdout.buffer.write(f"{quick_json.dumps(output)}\n".encode())
                sys.stdout.flush()
        finally:
            os._exit(0)

    def message(self, messages: list[str]) -> str:
        """A hook that runs again and again tells a lasting fault once in a session."""
        if messages and (event := EVENTS.get(self.hook.event)) and not event.gives_brief:
            untold = Session(self.hook.host.session or time.strftime("%F")).claim(messages) or ()
            messages = [message for message in messages if message in untold]
        return f"orgbrief: {'; '.join(messages)}" if messages else ""


def _parse(arguments: list[str]) -> tuple[str, str, str | None]:
    """The event, host and folder. By hand: argparse is slow to load, and its exit code 2 blocks a prompt."""
    words = iter(
        [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    )
    events, options = [], {"--host": DEFAULT_HOST}
    for word in words:
        if word in ("--host", "--org"):
            options[word] = next(words, "")
        else:
            events.append(word)
    host = options["--host"]
    if len(events) != 1 or events[0] not in EVENTS or host not in HOST_NAMES:
        raise OrgbriefError(f"cannot run `hook {' '.join(arguments)}`; the form is `{_USAGE}`")
    if events[0] not in (known := adapter_for(host).event_names):
        raise OrgbriefError(f"{host} has no {events[0]} hook; it has {', '.join(known)}")
    return events[0], host, options.get("--org")
