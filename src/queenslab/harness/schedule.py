"""Cutting a lazy stream of work into batches, and keeping an executor busy with them."""

import queue
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple, Protocol

from queenslab.harness.records import Batch, Conditions, Finished, Item
from queenslab.plugins.solvers import SolverInfo

Job = list[tuple[int, Item]]
"""What one entry still needs: items, each with its solver's place in the list of solvers."""

BATCH_SECONDS = 0.2
LARGEST_BLOCK = 1000


class Report(NamedTuple):
    """News of a batch. The last report has the items that it did not reach."""

    batch: Batch
    finished: list[Finished]
    host: str
    left: list[Item] | None = None


class Executor(Protocol):
    reports: "queue.SimpleQueue[Report | BaseException]"

    def capacity(self) -> int:
        """How many batches to have under way."""

    def submit(self, batch: Batch) -> None: ...


def run_jobs(
    executor: Executor, solvers: Sequence[SolverInfo], conditions: Conditions, jobs: Iterator[Job]
) -> Iterator[Report | None]:
    """Yield reports as they come, and None now and then while there is no news.

    Entries are taken a block at a time, and every solver runs the block before the next is
    begun, so that a machine's drift falls on all alike.
    """
    pace = _Pace()
    fresh = _batches(solvers, conditions, jobs, pace)
    handed_back: deque[Batch] = deque()
    under_way = 0
    while True:
        while under_way < executor.capacity():
            batch = handed_back.popleft() if handed_back else next(fresh, None)
            if batch is None:
                break
            executor.submit(batch)
            under_way += 1
        if not under_way:
            return
        try:
            report = executor.reports.get(timeout=0.1)
        except queue.Empty:
            yield None
            continue
        if isinstance(report, BaseException):
            raise report
        pace.observe(report)
        if report.left is not None:
            under_way -= 1
            # In halves, so that a block that turned out hard spreads over the workers.
            halves = report.left[: len(report.left) // 2], report.left[len(report.left) // 2 :]
            handed_back.extendleft(report.batch._replace(items=h) for h in reversed(halves) if h)
        yield report


class _Pace:
    """Chooses block sizes at which the slowest solver's batch takes about BATCH_SECONDS."""

    def __init__(self) -> None:
        self._seconds_a_run: dict[str, float] = {}
        self._runs_seen = 0

    def observe(self, report: Report) -> None:
        if report.finished:
            latest = sum(done.outcome.seconds for done in report.finished) / len(report.finished)
            solver = report.batch.solver.spec
            self._seconds_a_run[solver] = (latest + self._seconds_a_run.get(solver, latest)) / 2
            self._runs_seen += len(report.finished)

    def block_size(self) -> int:
        slowest = max([*self._seconds_a_run.values(), 1e-9])
        return max(1, min(int(BATCH_SECONDS / slowest), self._runs_seen // 4, LARGEST_BLOCK))


def _batches(
    solvers: Sequence[SolverInfo], conditions: Conditions, jobs: Iterator[Job], pace: _Pace
) -> Iterator[Batch]:
    for turn in count():
        block = list(islice(jobs, pace.block_size()))
        if not block:
            return
        batches = deque(Batch(solver, conditions, []) for solver in solvers)
        for job in block:
            for place, item in job:
                batches[place].items.append(item)
        batches.rotate(-turn)
        yield from (batch for batch in batches if batch.items)
