"""Running batches on this machine."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from queenslab.core.instance import Instance
from queenslab.core.run import Conditions, Run
from queenslab.errors import DeclinedError, whole_number
from queenslab.harness.machine import this_machine, usable_cores
from queenslab.harness.progress import Meter
from queenslab.harness.schedule import Admit, Batch, Finished, Job, Report, UnderWay, drive
from queenslab.harness.supervisor import Supervisor
from queenslab.limits import LARGEST_NUMBER
from queenslab.plugins.solvers import SolverInfo
from queenslab.questions import question_of

MOST_JOBS = 1024


class Runs(NamedTuple):
    """An instance's runs in the order of the solvers, and why some declined it, by their label."""

    instance: Instance
    runs: list[Run]
    declined: dict[str, str]


class Pool:
    """Up to `jobs` runs at a time, in workers that start when needed and stay warm.

    Use it in a `with` block. `say` receives what solvers have to tell the user, and
    `folder` is the one that they work in.
    """

    def __init__(
        self,
        jobs: int | None = None,
        say: Callable[[str], None] = lambda _: None,
        folder: str | None = None,
    ) -> None:
        jobs = usable_cores() if jobs is None else whole_number("--jobs", jobs, 1, MOST_JOBS)
        self.reports: queue.SimpleQueue[Report | BaseException] = queue.SimpleQueue()
        self._say = say
        self._said: set[str] = set()
        self._stopping = threading.Event()
        self._supervisors = [
            Supervisor(self._say_once, self._stopping.is_set, folder) for _ in range(jobs)
        ]
        self._surroundings: object = None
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

    def keep_workers_if_in(self, surroundings: object) -> None:
        """End the workers if the surroundings differ from those of the last call."""
        if surroundings != self._surroundings:
            self.close()
            self._surroundings = surroundings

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
        meter: Meter | None = None,
    ) -> Iterator[Runs]:
        """Each instance in order, run by each of the solvers that takes it.

        Instances are read ahead. Read this to its end, or close it, before the pool's next use.
        `meter` hears of as many runs for each instance as there are solvers.
        """
        seed = whole_number("--seed", seed, 0, LARGEST_NUMBER)
        jobs = (Job(instance, [(solver, seed) for solver in solvers]) for instance in instances)

        def observe(finished: list[Finished]) -> None:
            if meter:
                done = sum(len(solvers) / len(one.job.wanted) for one in finished)
                meter.update(done, finished, self.under_way())

        return self.in_order(jobs, conditions, observe=observe)

    def in_order(
        self,
        jobs: Iterable[Job],
        conditions: Conditions,
        admit: Admit | None = None,
        observe: Callable[[list[Finished]], None] = lambda _: None,
    ) -> Iterator[Runs]:
        """Each job's runs, in the order of the jobs. `observe` gets what `drive` yields."""
        waiting: dict[Job, dict[str, Finished]] = {}

        def begun() -> Iterator[Job]:
            for job in jobs:
                assert isinstance(job.source, Instance)
                question = question_of(conditions, job.source)
                job.wanted = [w for w in job.wanted if w[0].takes(job.source.problem, question)]
                job.left, waiting[job] = len(job.wanted), {}
                yield job

        def complete() -> Iterator[Runs]:
            while waiting and not (job := next(iter(waiting))).left:
                assert isinstance(job.source, Instance)
                made = waiting.pop(job)
                own = [made[solver.key] for solver, _ in job.wanted if solver.key in made]
                yield Runs(
                    job.source,
                    [done.run() for done in own if done.result.outcome],
                    {x.solver.label: x.result.declined for x in own if x.result.declined},
                )

        try:
            for finished in drive(self, conditions, begun(), admit):
                for done in finished:
                    waiting[done.job][done.solver.key] = done
                observe(finished)
                yield from complete()
            yield from complete()
        except KeyboardInterrupt:
            self.close()
            for job, made in list(waiting.items()):
                job.left = 0
                if not any(done.result.interrupted for done in made.values()):
                    del waiting[job]
            yield from complete()
            raise
        except BaseException:
            self.close()
            raise

    def run(
        self,
        instance: Instance,
        solver: SolverInfo,
        conditions: Conditions,
        seed: int = 0,
        meter: Meter | None = None,
    ) -> Run:
        """One run, by a solver that takes the problem.

        A KeyboardInterrupt gets the attribute `run`, if the run had found something.
        """
        made: list[Runs] = []
        try:
            made.extend(self.runs([instance], [solver], conditions, seed, meter))
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["run"] = None
            for run in made[0].runs if made else ():
                vars(interrupt)["run"] = run
                interrupt.add_note(f"Its attribute `run` has what was found: {run}")
            raise
        [(_, runs, declined)] = made
        if declined:
            raise DeclinedError(*declined.values())
        return runs[0]

    def capacity(self) -> int:
        return 2 * len(self._supervisors)

    def under_way(self) -> list[UnderWay]:
        return [run for supervisor in self._supervisors if (run := supervisor.under_way())]

    def abandon(self) -> None:
        self.close()

    def submit(self, batch: Batch) -> None:
        with self._lock:
            self._waiting.append(batch)
            idle = next((s for s in self._supervisors if s not in self._threads), None)
            if idle:
                self._threads[idle] = threading.Thread(target=self._work, args=[idle], daemon=True)
                self._threads[idle].start()

    def _work(self, supervisor: Supervisor) -> None:
        machine = this_machine()
        batch = self._next_batch(supervisor)
        while batch:
            last: Report | BaseException
            try:
                reached = 0
                for results in supervisor.run(batch.order()):
                    self.reports.put(Report(batch, reached, results, machine, last=False))
                    reached += len(results)
                last = Report(batch, reached, [], machine, last=True)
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
