"""Running solvers against a deadline, so that no solver can hold up the whole check."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from queenslab.core.solver import Mode, Status
from queenslab.harness.pool import Pool
from queenslab.harness.records import Batch, Conditions, Item, Run
from queenslab.harness.schedule import Report, run_jobs
from queenslab.plugins.solvers import SolverInfo
from queenslab.problems import Instance

SLOW_SECONDS = 0.25
RESTART_SECONDS = 0.25
"""What a crash is taken to cost, as its worker may have to start again."""
HEAD_START_SECONDS = 3.0
TRIAL_SECONDS = 1.0


class Load(Enum):
    SMALL = auto()
    """The exhaustive search finished the instance."""
    LARGE = auto()
    TRIAL = auto()
    """A count that nobody asked for, and that may be out of a solver's reach."""


class Request(NamedTuple):
    instance: Instance
    solvers: Sequence[SolverInfo]
    load: Load


class Runner:
    """Makes the runs that there is time for, and leaves out the rest.

    Under each load, a solver may lose its share of the time gone by: by not answering small
    instances, or by slow runs of the others. While it is over that, it sits those out. A load
    with no share has no such limit.
    """

    def __init__(
        self,
        pool: Pool,
        limits: Conditions,
        deadline: float = math.inf,
        shares: Mapping[Load, float] | None = None,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.pool, self.limits, self.deadline = pool, limits, deadline
        self.reports = pool.reports
        self._shares, self._tick = shares or {}, tick
        self._started = time.monotonic()
        self._lost: defaultdict[tuple[str, Load], float] = defaultdict(float)
        self._requests: Sequence[Request] = ()

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def run(self, requests: Sequence[Request], mode: Mode) -> list[list[Run]]:
        """For each request, the runs that were made, in the order of its solvers."""
        self._requests, self.reports = requests, self.pool.reports
        solvers = list({s.spec: s for request in requests for s in request.solvers}.values())
        place = {solver.spec: index for index, solver in enumerate(solvers)}
        jobs = (
            [(place[s.spec], Item(rank, instance)) for s in able if s.takes(instance.problem, mode)]
            for rank, (instance, able, _) in enumerate(requests)
        )
        made: list[dict[str, Run]] = [{} for _ in requests]
        limits = replace(self.limits, mode=mode)
        if all(request.load == Load.TRIAL for request in requests):
            limits = replace(limits, time_limit=min(limits.time_limit or math.inf, TRIAL_SECONDS))
        for report in run_jobs(self, solvers, limits, jobs):
            self._tick()
            if report:
                for done in report.finished:
                    request, spec = requests[done.item.rank], report.batch.solver.spec
                    run = Run.of(request.instance, report.batch, done, report.host)
                    made[done.item.rank][spec] = run
                    self._lost[spec, request.load] += _seconds_lost(run, request.load == Load.SMALL)
        return [
            [runs[solver.spec] for solver in request.solvers if solver.spec in runs]
            for request, runs in zip(requests, made, strict=True)
        ]

    # The two methods by which `run_jobs` reaches the pool. A batch that meets a slow run comes
    # back here with its remaining items.

    def capacity(self) -> int:
        return self.pool.capacity()

    def submit(self, batch: Batch) -> None:
        now = time.monotonic()
        spent = {
            load
            for load, share in self._shares.items()
            if self._lost[batch.solver.spec, load]
            > share * (now - self._started + HEAD_START_SECONDS)
        }
        items = [item for item in batch.items if self._requests[item.rank].load not in spent]
        if not items or now >= self.deadline:
            self.reports.put(Report(batch, [], "", left=[]))
            return
        conditions = batch.conditions
        if self.deadline - now < (conditions.time_limit or math.inf):
            conditions = replace(conditions, time_limit=self.deadline - now)
        self.pool.submit(Batch(batch.solver, conditions, items))


def _seconds_lost(run: Run, small: bool) -> float:
    if run.status == Status.ERROR:
        return run.seconds + RESTART_SECONDS
    slow = run.seconds > SLOW_SECONDS and not (small and run.status.decided)
    return run.seconds if slow else 0.0
