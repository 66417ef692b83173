"""Shares a short computation among the machine's cores, by forking.

The standard library's pools take longer to load and start than they would save on a handbook of common size.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO, NamedTuple, NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 4
_TICKETS = 256  # each is one byte
_MOST_SECONDS = 30


class _Worker(NamedTuple):
    pid: int
    results: BinaryIO


def usable_cores() -> int:
    """One where forking is not safe: another thread, as the server has, might hold a lock for good."""
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MOST_PROCESSES)


def parallel_map(compute: Callable[[Item], Result], items: Sequence[Item], processes: int) -> list[Result]:
    """`compute` must do no I/O. What a worker fails to deliver is computed here, so errors are raised here.

    Each process draws tickets for the next items from a pipe, so that a busy core holds nobody up.
    """
    if processes < 2 or sys.platform == "win32":
        return [*map(compute, items)]
    tickets, tickets_in = os.pipe()
    os.write(tickets_in, bytes(range(min(len(items), _TICKETS))))
    os.close(tickets_in)

    def own_share() -> dict[int, Result]:
        done = {}
        while ticket := os.read(tickets, 1):
            for place in range(ticket[0], len(items), _TICKETS):
                done[place] = compute(items[place])
        return done

    workers = []
    try:
        with suppress(OSError):  # the system may have no process to spare
            for _ in range(processes - 1):
                workers.append(_start(own_share, tickets))
        results = own_share()
        for worker in workers:
            with suppress(EOFError, pickle.UnpicklingError):
                results |= pickle.load(worker.results)
    finally:
        os.close(tickets)
        for worker in workers:
            _stop(worker)
    return [results[place] if place in results else compute(item) for place, item in enumerate(items)]


if sys.platform != "win32":

    def _start(work: Callable[[], object], tickets: int) -> _Worker:
        results, results_in = os.pipe()
        try:
            pid = os.fork()
        except OSError:
            os.close(results)
            os.close(results_in)
            raise
        if not pid:
            _work_and_exit(work, tickets, results_in)
        os.close(results_in)
        return _Worker(pid, os.fdopen(results, "rb"))

    def _work_and_exit(work: Callable[[], object], tickets: int, results_in: int) -> NoReturn:
        """It keeps none of its parent's files, so a host that waits for the end of output is not held up."""
        try:
            low, high = sorted((tickets, results_in))
            for first, after in ((0, low), (low + 1, high), (high + 1, high + 256)):
                os.closerange(first, after)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_MOST_SECONDS)
            with open(results_in, "wb") as results:
                pickle.dump(work(), results)
        finally:
            os._exit(0)

    def _stop(worker: _Worker) -> None:
        worker.results.close()
        with suppress(ProcessLookupError, ChildProcessError):  # where children are reaped unasked
            os.kill(worker.pid, signal.SIGKILL)
            os.waitpid(worker.pid, 0)
