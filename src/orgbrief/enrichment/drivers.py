"""The two ways to drive a walk: an agent command for each batch, or one step at a time from a skill."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from orgbrief.enrichment import closing
from orgbrief.enrichment.agent import Agent
from orgbrief.enrichment.merge import WrongPageError
from orgbrief.enrichment.plan import Batch
from orgbrief.enrichment.walk import Task, Walk
from orgbrief.errors import OrgbriefError
from orgbrief.quoting import as_text

# One bad batch should not hold up the others, and a broken agent should not be paid for them all.
_FAILURES_IN_A_ROW = 2


@dataclass
class Outcome:
    batches: int = 0
    errors: list[str] = field(default_factory=list)


class AgentRun:
    def __init__(
        self, walk: Walk, agent: Agent, jobs: int, progress: Callable[[str, int, int], None]
    ) -> None:
        self._walk, self._agent, self._jobs, self._progress = walk, agent, jobs, progress
        self._outcome = Outcome()
        self._failures = self._total = 0

    def run(self) -> Outcome:
        layers = self._walk.layers()
        self._total = sum(map(len, layers))
        self._walk.save()
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                for layer in layers:
                    self._layer(pool, layer)
            except BaseException:
                self._agent.stop()
                raise
        if not self._outcome.errors:
            closing.bind_plain_terms(self._walk)
            try:
                while doubts := closing.next_doubts(self._walk):
                    closing.accept_bindings(
                        self._walk, doubts, self._agent.ask(closing.binding_task(self._walk, doubts))
                    )
            except OrgbriefError as error:
                self._outcome.errors.append(f"linking terms: {error}")
        return self._outcome

    def _layer(self, pool: ThreadPoolExecutor, batches: list[Batch]) -> None:
        waiting = batches[::-1]
        running: dict[Future[str], Task] = {}
        while running or (waiting and self._failures < _FAILURES_IN_A_ROW):
            self._progress("Batches", self._outcome.batches, self._total)
            while waiting and len(running) < self._jobs and self._failures < _FAILURES_IN_A_ROW:
                if (task := self._walk.task(waiting.pop())).assigned:
                    running[pool.submit(self._agent.ask, task.request)] = task
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                self._finish(done, running.pop(done))
                self._progress("Batches", self._outcome.batches, self._total)

    def _finish(self, answer: Future[str], task: Task) -> None:
        try:
            self._walk.accept(answer.result(), task.assigned)
        except OrgbriefError as error:
            self._outcome.errors.append(f"the batch from {as_text(next(iter(task.assigned)))}: {error}")
            self._failures += _FAILURES_IN_A_ROW if isinstance(error, WrongPageError) else 1
        else:
            self._outcome.batches += 1
            if self._failures < _FAILURES_IN_A_ROW:
                self._failures = 0


def hand_out(walk: Walk) -> dict[str, Any] | None:
    """The next task, or None when all is done."""
    request, walk.checkpoint.handed_out = None, None
    if batches := [batch for layer in walk.layers() for batch in layer]:
        request, walk.checkpoint.handed_out = walk.task(batches[0])
    else:
        closing.bind_plain_terms(walk)
        if doubts := closing.next_doubts(walk):
            request, walk.checkpoint.handed_out = closing.binding_task(walk, doubts), {}
    walk.save()
    return request


def hand_in(walk: Walk, output: str) -> Outcome:
    if walk.checkpoint.handed_out is None:
        raise OrgbriefError("no task is waiting for an answer; get one with `enrich --next`")
    if walk.checkpoint.handed_out:
        walk.accept(output, walk.checkpoint.handed_out)
    else:
        closing.accept_bindings(walk, closing.next_doubts(walk), output)
    walk.checkpoint.handed_out = None
    walk.save()
    return Outcome(batches=1)
