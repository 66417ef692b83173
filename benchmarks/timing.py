"""Times processes and MCP calls. Peak memory comes from GNU time."""

import json
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0

    def __str__(self):
        duration = f"{self.seconds * 1000:,.{1 if self.seconds < 0.1 else 0}f} ms"
        return f"{duration}, {self.megabytes:.0f} MB" if self.megabytes else duration


class Job(NamedTuple):
    command: list
    stdin: object = ""
    """Text, or a function that gives each run its own."""
    before: object = None
    """Called before each run, and not timed."""
    expected: str = ""
    """Must be in the output, so that a quick failure is not taken for speed."""
    exit_codes: tuple = (0,)

    def output(self, environment, cwd, prefix=()):
        stdin = self.stdin() if callable(self.stdin) else self.stdin
        command = [*prefix, *map(str, self.command)]
        done = subprocess.run(command, input=stdin, env=environment, cwd=cwd, capture_output=True, text=True)
        has_crashed = "orgbrief: unexpected" in done.stdout + done.stderr
        if done.returncode not in self.exit_codes or has_crashed or self.expected not in done.stdout:
            raise SystemExit(f"{self.command} failed:\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
        return done.stdout


def run(job, environment, cwd):
    if job.before:
        job.before()
    job = job._replace(stdin=job.stdin() if callable(job.stdin) else job.stdin)
    with tempfile.NamedTemporaryFile("r") as memory:
        started = time.perf_counter()
        job.output(environment, cwd, ["/usr/bin/time", "--quiet", "-f", "%M", "-o", memory.name])
        return Cost(time.perf_counter() - started, int(memory.read()) / 1024)


def in_turns(jobs, rounds, environment, cwd):
    """Medians. The jobs take turns, so that a busy moment falls on all of them."""
    costs = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            costs[name].append(run(job, environment, cwd))
    return {name: Cost(*map(statistics.median, zip(*its, strict=True))) for name, its in costs.items()}


class Server:
    def __init__(self, command, environment, cwd):
        started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=environment, cwd=cwd, text=True, **pipes)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self._send(method="notifications/initialized")
        self._ask("tools/list", {})
        self.handshake = Cost(time.perf_counter() - started, self.megabytes())

    def call(self, tool, **arguments):
        started = time.perf_counter()
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {result}")
        return time.perf_counter() - started

    def median(self, tool, calls):
        return Cost(
            statistics.median([self.call(tool, **arguments) for arguments in calls]), self.megabytes()
        )

    def megabytes(self):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def close(self):
        self.process.communicate()

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def _ask(self, method, params):
        self._send(id=1, method=method, params=params)
        while (reply := json.loads(self.process.stdout.readline())).get("id") != 1:
            continue
        return reply["result"]
