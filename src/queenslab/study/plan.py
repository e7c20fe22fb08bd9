"""Running a study: plan what is missing, run it, store it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from queenslab.core.instance import whole_number
from queenslab.harness.machine import current_setup
from queenslab.harness.pool import Pool
from queenslab.harness.records import Conditions, Item
from queenslab.harness.schedule import Executor, Job, run_jobs
from queenslab.plugins.problems import GENERATORS
from queenslab.plugins.solvers import SolverInfo
from queenslab.study.entries import Entry
from queenslab.study.grid import Recipe
from queenslab.study.inputs import Inputs
from queenslab.study.store import Store

MOST_REPEATS = 1000


def run_study(
    inputs: Inputs,
    specs: Sequence[str],
    conditions: Conditions,
    folder: Path,
    *,
    command: str,
    repeats: int = 1,
    retry_errors: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    say: Callable[[str], None],
    progress: Callable[[float], None],
) -> Counter[str]:
    """Returns how many new runs ended in each status. `progress` gets the entries done."""
    repeats = whole_number("--repeats", repeats, 1, MOST_REPEATS)
    statuses: Counter[str] = Counter()
    with ExitStack() as stack:
        pool = stack.enter_context(Pool(jobs, say))
        solvers = pool.describe(specs)
        inputs.check_taken(solvers, conditions.mode)
        executor: Executor = pool
        if scheduler is not None:
            from queenslab.harness.cluster import Cluster

            pool.close()
            executor = stack.enter_context(Cluster(scheduler, say))
        store = stack.enter_context(Store(folder, conditions, retry_errors))
        for change in store.begin(command, current_setup(), solvers):
            say(f"warning: the set-up has changed since this study last ran: {change}")
        plan = _Plan(store, solvers, conditions, repeats, progress)
        for report in run_jobs(executor, solvers, conditions, plan.jobs(inputs)):
            if report:
                for done in report.finished:
                    store.add(plan.tick_off(done.item), report.batch.solver, done, report.host)
                    statuses[done.outcome.status] += 1
            store.commit_if_due()
            progress(plan.entries_done)
        for solver in solvers if retry_errors else ():
            store.drop_replaced_crashes(solver)
    return statuses


class _Plan:
    """The runs that the store lacks, worked out as they are needed."""

    def __init__(
        self,
        store: Store,
        solvers: Sequence[SolverInfo],
        conditions: Conditions,
        repeats: int,
        progress: Callable[[float], None],
    ) -> None:
        self._store, self._progress = store, progress
        self._solvers, self._mode, self._repeats = solvers, conditions.mode, repeats
        self._open: dict[int, Entry] = {}
        self._runs_left: dict[int, int] = {}
        self.entries_done = 0

    def jobs(self, inputs: Inputs) -> Iterator[Job]:
        for rank, entry in enumerate(inputs.entries()):
            source = entry.source
            kind = GENERATORS[source.generator] if isinstance(source, Recipe) else source
            settled = self._store.settled(entry)
            job = [
                (place, Item(rank, source, repeat))
                for repeat in range(self._repeats)
                for place, solver in enumerate(self._solvers)
                if (solver.spec, repeat) not in settled and solver.takes(kind.problem, self._mode)
            ]
            if job:
                self._open[rank], self._runs_left[rank] = entry, len(job)
                yield job
            else:
                self.entries_done += 1
                self._progress(self.entries_done)

    def tick_off(self, item: Item) -> Entry:
        self._runs_left[item.rank] -= 1
        if self._runs_left[item.rank]:
            return self._open[item.rank]
        del self._runs_left[item.rank]
        self.entries_done += 1
        return self._open.pop(item.rank)
