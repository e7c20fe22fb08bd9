"""Running solvers against a deadline, so that no solver can hold up the whole check."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from queenslab.core.instance import Instance
from queenslab.core.run import Conditions, Outcome, Run
from queenslab.core.solver import Mode, Status
from queenslab.harness.pool import Pool
from queenslab.harness.schedule import Batch, Finished, Job
from queenslab.plugins.solvers import SolverInfo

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
        self._shares, self._tick = shares or {}, tick
        self._started = time.monotonic()
        self._lost: defaultdict[tuple[str, Load], float] = defaultdict(float)
        self.declined: dict[str, str] = {}
        """Why each solver that has declined an instance first did so."""

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self.deadline

    def run(self, requests: Sequence[Request], mode: Mode) -> list[list[Run]]:
        """For each request, the runs that were made, in the order of its solvers."""
        limits = replace(self.limits, mode=mode)
        if all(request.load == Load.TRIAL for request in requests):
            limits = replace(limits, time_limit=min(limits.time_limit or math.inf, TRIAL_SECONDS))
        jobs = (Job(instance, [(s, 0) for s in able], load) for instance, able, load in requests)
        return [made.runs for made in self.pool.in_order(jobs, limits, self._admit, self._observe)]

    def _observe(self, finished: list[Finished]) -> None:
        self._tick()
        for done in finished:
            if isinstance(done.outcome, str):
                self.declined.setdefault(done.solver.label, done.outcome)
            else:
                lost = _seconds_lost(done.outcome, done.job.tag == Load.SMALL)
                self._lost[done.solver.spec, done.job.tag] += lost

    def _admit(self, batch: Batch) -> Batch:
        """A batch that meets a slow run comes back here with its remaining items."""
        now = time.monotonic()
        spent = {
            load
            for load, share in self._shares.items()
            if self._lost[batch.solver.spec, load]
            > share * (now - self._started + HEAD_START_SECONDS)
        }
        items = [item for item in batch.items if item.job.tag not in spent and now < self.deadline]
        conditions = batch.conditions
        if self.deadline - now < (conditions.time_limit or math.inf):
            conditions = replace(conditions, time_limit=self.deadline - now)
        return Batch(batch.solver, conditions, items)


def _seconds_lost(run: Outcome, small: bool) -> float:
    if run.status == Status.ERROR:
        return run.seconds + RESTART_SECONDS
    slow = run.seconds > SLOW_SECONDS and not (small and run.status.decided)
    return run.seconds if slow else 0.0
