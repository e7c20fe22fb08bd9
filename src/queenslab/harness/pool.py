"""Running batches on this machine."""

import os
import queue
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

from queenslab.core.instance import LARGEST_NUMBER, whole_number
from queenslab.harness.records import Batch, Conditions, Item, Run
from queenslab.harness.schedule import Job, Report, run_jobs
from queenslab.harness.supervisor import Supervisor
from queenslab.plugins.solvers import SolverInfo
from queenslab.problems import Instance

MOST_JOBS = 1024


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Pool:
    """Up to `jobs` runs at a time, in workers that start when needed and stay warm.

    Use it in a `with` block. `say` receives what solvers have to tell the user.
    """

    def __init__(
        self, jobs: int | None = None, say: Callable[[str], None] = lambda _: None
    ) -> None:
        jobs = usable_cores() if jobs is None else whole_number("--jobs", jobs, 1, MOST_JOBS)
        self.reports: queue.SimpleQueue[Report | BaseException] = queue.SimpleQueue()
        self._say = say
        self._said: set[str] = set()
        self._stopping = threading.Event()
        self._supervisors = [Supervisor(self._say_once, self._stopping.is_set) for _ in range(jobs)]
        self._lock = threading.Lock()
        self._waiting: deque[Batch] = deque()
        self._threads: dict[Supervisor, threading.Thread] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Abandon the work under way and end every worker. The pool can be used again."""
        self._stopping.set()
        with self._lock:
            self._waiting.clear()
            threads = list(self._threads.values())
        for thread in threads:
            thread.join()
        for supervisor in self._supervisors:
            supervisor.close()
        self.reports = queue.SimpleQueue()
        self._stopping.clear()

    def describe(self, specs: Iterable[str]) -> list[SolverInfo]:
        """Configure solvers from their `-s` texts. Two texts for one solver give it once."""
        solvers: list[SolverInfo] = []
        for solver in map(self._supervisors[0].describe, specs):
            if not any(solver.identity == other.identity for other in solvers):
                solvers.append(solver)
        # alice/mine.py and bob/mine.py need their folders to be told apart.
        labels = [solver.label for solver in solvers]
        return [replace(s, label=s.spec) if labels.count(s.label) > 1 else s for s in solvers]

    def runs(
        self,
        instances: Iterable[Instance],
        solvers: Sequence[SolverInfo],
        conditions: Conditions,
        seed: int = 0,
    ) -> Iterator[tuple[Instance, list[Run]]]:
        """Each instance in order, with a run by each of the solvers that takes it, in order.

        Instances are read ahead. Read this to its end, or close it, before the pool's next use.
        """
        seed = whole_number("--seed", seed, 0, LARGEST_NUMBER)
        open_runs: dict[int, tuple[Instance, dict[str, Run | None]]] = {}

        def jobs() -> Iterator[Job]:
            for rank, instance in enumerate(instances):
                able = [
                    i for i, s in enumerate(solvers) if s.takes(instance.problem, conditions.mode)
                ]
                open_runs[rank] = instance, dict.fromkeys(solvers[i].spec for i in able)
                yield [(i, Item(rank, instance, seed)) for i in able]

        def complete() -> Iterator[tuple[Instance, list[Run]]]:
            while open_runs and all(open_runs[rank := next(iter(open_runs))][1].values()):
                instance, by_solver = open_runs.pop(rank)
                yield instance, [run for run in by_solver.values() if run]

        try:
            for report in filter(None, run_jobs(self, solvers, conditions, jobs())):
                for done in report.finished:
                    instance, by_solver = open_runs[done.item.rank]
                    run = Run.of(instance, report.batch, done, report.host)
                    by_solver[report.batch.solver.spec] = run
                yield from complete()
            yield from complete()
        except BaseException:
            self.close()
            raise

    def run(
        self, instance: Instance, solver: SolverInfo, conditions: Conditions, seed: int = 0
    ) -> Run:
        """One run, by a solver that takes the instance."""
        [(_, [run])] = self.runs([instance], [solver], conditions, seed)
        return run

    def capacity(self) -> int:
        return 2 * len(self._supervisors)

    def submit(self, batch: Batch) -> None:
        with self._lock:
            self._waiting.append(batch)
            idle = next((s for s in self._supervisors if s not in self._threads), None)
            if idle:
                self._threads[idle] = threading.Thread(target=self._work, args=[idle], daemon=True)
                self._threads[idle].start()

    def _work(self, supervisor: Supervisor) -> None:
        host = socket.gethostname()
        batch = self._next_batch(supervisor)
        while batch:
            last: Report | BaseException
            try:
                reached = 0
                for finished in supervisor.run(batch):
                    reached += len(finished)
                    self.reports.put(Report(batch, finished, host))
                last = Report(batch, [], host, batch.items[reached:])
            except Exception as error:
                last = error
            # Idle before reporting, so that the next batch goes to this warm supervisor.
            reports = self.reports
            batch = self._next_batch(supervisor)
            reports.put(last)

    def _next_batch(self, supervisor: Supervisor) -> Batch | None:
        with self._lock:
            if self._waiting:
                return self._waiting.popleft()
            del self._threads[supervisor]
            return None

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._say(text)
