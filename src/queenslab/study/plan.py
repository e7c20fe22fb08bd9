"""Running a study: plan what is missing, run it, store it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from queenslab.core.run import Conditions
from queenslab.errors import InputError, whole_number
from queenslab.harness.machine import current_setup
from queenslab.harness.pool import Pool
from queenslab.harness.schedule import Executor, Job, drive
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
    declined: dict[str, str] = {}
    entries_done = stored = 0

    def missing() -> Iterator[Job]:
        nonlocal entries_done, stored
        for rank, entry in enumerate(inputs.entries()):
            settled = store.settled(entry)
            stored += len(settled)
            wanted = [
                (solver, repeat)
                for repeat in range(repeats)
                for solver in solvers
                if (solver.spec, repeat) not in settled
                and solver.takes(entry.problem, conditions.mode)
            ]
            if wanted:
                yield Job(entry.source, wanted, (rank, entry), len(wanted))
            else:
                progress(entries_done := entries_done + 1)

    with ExitStack() as stack:
        pool = stack.enter_context(Pool(jobs, say))
        solvers = pool.describe(specs)
        inputs.check_taken(solvers, conditions.mode)
        inputs.try_out()
        executor: Executor = pool
        if scheduler is not None:
            from queenslab.harness.cluster import Cluster

            pool.close()
            executor = stack.enter_context(Cluster(scheduler, say))
        store = stack.enter_context(Store(folder, conditions, retry_errors))
        for change in store.begin(command, current_setup(), solvers, list(inputs.plugins)):
            say(f"warning: the set-up has changed since this study last ran: {change}")
        for finished in drive(executor, conditions, missing()):
            for done in finished:
                if not isinstance(done.outcome, str):
                    rank, entry = done.job.tag
                    store.add(rank, entry, done)
                    statuses[done.outcome.status] += 1
                elif done.solver.label not in declined:
                    say(declined.setdefault(done.solver.label, done.outcome))
            entries_done += len({done.job for done in finished if not done.job.left})
            store.commit_if_due()
            progress(entries_done)
        for solver in solvers if retry_errors else ():
            store.drop_replaced_crashes(solver)
    if declined and not statuses and not stored:
        raise InputError("none of the solvers took any of the instances")
    return statuses
