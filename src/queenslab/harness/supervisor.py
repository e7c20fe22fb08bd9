"""Running batches in worker processes, and enforcing the limits from outside."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from queenslab.core.run import MEGABYTE, Conditions, Outcome
from queenslab.core.solver import Found, Status
from queenslab.disk import full_disk, require_room
from queenslab.errors import InputError
from queenslab.harness import wire
from queenslab.harness.process import WorkerProcess
from queenslab.harness.schedule import Drawn, Order, Result, UnderWay
from queenslab.plugins.solvers import SolverInfo, is_file, split_spec
from queenslab.questions import QUESTIONS

GRACE_SECONDS = 0.25
"""How long past its limit a solver has to stop by itself and keep its counters."""
PATIENCE_SECONDS = {wire.DESCRIBE: 60, wire.WARM_UP: 900}
_LOOK_SECONDS = 0.01
_SAMPLE_SPACING = 1.05
"""The memory of a solver's programs is sampled whenever a run has grown this much older."""


class Cancelled(Exception):
    """The work is no longer wanted."""


@dataclass(slots=True)
class _Running:
    since: float
    cpu_before: float
    harness_memory: int
    drawn: Drawn | None
    question: int
    """Its place in `QUESTIONS`."""
    programs_peak: int = 0
    """The most memory that the programs which the solver started were seen to need."""
    sampled_at: float = 0.0
    answered: bool = False
    warming_since: float | None = None
    share: float | None = None
    found: list[Found] = field(default_factory=list)
    solver: str = ""

    def add(self, found: Found) -> None:
        if self.found and found.objective is not None:  # Only the best solution is kept.
            if found.objective == self.found[-1].objective:
                self.found[-1] = self.found[-1]._replace(bound=found.bound)
                return
            self.found[-1] = self.found[-1]._replace(solution=None)
        self.found.append(found)

    def result(self, outcome: Outcome) -> Result:
        """The run's result. However it ended, it keeps the solutions that it told of."""
        question = QUESTIONS[self.question]
        return Result(question.with_found(outcome, self.found), question.mode, self.drawn)


class Supervisor:
    """Runs one batch at a time. It keeps a warm worker for each plugin that it has met, so
    that one solver's crash, leak or time-out costs the others nothing."""

    def __init__(
        self,
        say: Callable[[str], None],
        cancelled: Callable[[], bool],
        folder: str | None = None,
    ) -> None:
        self._say, self._cancelled, self._folder = say, cancelled, folder
        self._workers: dict[str, WorkerProcess] = {}
        self._false_starts = 0
        self._running: _Running | None = None

    def under_way(self) -> UnderWay | None:
        """The run in progress, if there is one. Any thread may ask."""
        running = self._running
        if running is None or running.warming_since is not None:
            return None
        return UnderWay(
            time.monotonic() - running.since, running.share, running.solver, running.found
        )

    def describe(self, spec: str) -> SolverInfo:
        return self._load(wire.DESCRIBE, spec)

    def warm_up(self, solver: SolverInfo) -> WorkerProcess:
        worker = self._worker_for(solver.spec)
        if solver.spec not in worker.warm:
            version = self._load(wire.WARM_UP, solver.spec).version
            if version != solver.version:
                raise InputError(
                    f"solver {solver.label} is version {solver.version}, but a worker found "
                    f"{version}: it changed while running, or differs between machines"
                )
            worker.warm.add(solver.spec)
            worker.idle_memory = worker.memory()
        return worker

    def run(self, order: Order) -> Iterator[list[Result]]:
        """Yield the first items' results as they come. The caller reschedules the others."""
        try:
            yield from self._run(order)
        except Cancelled:
            if (running := self._running) and running.found:
                seconds = time.monotonic() - running.since
                stop = Outcome(Status.TIMEOUT, seconds=seconds, message="it was interrupted")
                yield [running.result(stop)._replace(interrupted=True)]
            raise
        finally:
            self._running = None

    def _run(self, order: Order) -> Iterator[list[Result]]:
        worker = self._worker_for(order.solver.spec)
        if any(worker.plugins.get(plugin.path, plugin) != plugin for plugin in order.plugins):
            self._dismiss(worker)  # It has an earlier version of that file.
        worker = self.warm_up(order.solver)
        worker.plugins |= {plugin.path: plugin for plugin in order.plugins}
        worker.send(wire.RUN, order=order)
        position = 0
        running = None
        while True:
            results: list[Result] = []
            for kind, told in self._receive(worker):
                if kind == wire.STARTED:
                    running, self._false_starts = _Running(**told, solver=order.solver.label), 0
                elif kind == wire.FINISHED and running:
                    results.append(running.result(_outcome(worker, running, told["outcome"])))
                    position, running = position + 1, None
                elif kind == wire.DECLINED:
                    results.append(Result(declined=told["reason"]))
                    position, running = position + 1, None
                elif kind == wire.ANSWERED and running:
                    running.answered = True
                elif kind == wire.PROGRESS and running:
                    running.share = told["share"]
                elif kind == wire.FOUND and running:
                    running.add(Found(**told))
                elif kind == wire.WARMING and running:
                    running.warming_since = time.monotonic()
                elif kind == wire.WARMED:
                    worker.idle_memory = worker.memory()
                    worker.send(wire.GO_ON)
                elif kind == wire.NOTICE:
                    self._say(told["text"])
                elif kind == wire.REFUSED:
                    self._dismiss(worker)
                    yield results
                    raise InputError(told["reason"])
                elif kind == wire.PAUSED:
                    self._running = None
                    if not told["fit"]:
                        self._dismiss(worker)
                    yield results
                    return
            self._running = running
            if results:
                yield results
                # Let results gather: waking for each would cost as much as a small run.
                time.sleep(min(_LOOK_SECONDS, 0.0001 * (len(order.work) - position)))
            elif stop := self._reason_to_stop(worker, order.conditions, running):
                self._dismiss(worker)
                self._false_starts += not running
                if running:
                    yield [running.result(stop)]
                elif self._false_starts > 2:
                    raise InputError(f"workers die while they make an instance: {stop.message}")
                return

    def _reason_to_stop(
        self, worker: WorkerProcess, conditions: Conditions, running: _Running | None
    ) -> Outcome | None:
        seconds = time.monotonic() - running.since if running else 0.0
        if worker.ended:
            return Outcome(Status.ERROR, message=self._cause_of_death(worker), seconds=seconds)
        if running is None or running.answered:
            return None
        if running.warming_since is not None:
            patience = PATIENCE_SECONDS[wire.WARM_UP]
            if time.monotonic() < running.warming_since + patience:
                return None
            return Outcome(Status.ERROR, message=f"its warm-up took over {patience} s")
        if seconds > max(_LOOK_SECONDS, running.sampled_at * _SAMPLE_SPACING):
            seen = worker.peaks()[1]
            if not worker.has_news():  # Or else those may be the next run's programs.
                running.programs_peak = max(running.programs_peak, seen)
            running.sampled_at = seconds
        time_limit, memory_limit = conditions.time_limit, conditions.memory_limit
        if time_limit and seconds > time_limit + GRACE_SECONDS:
            status = Status.TIMEOUT
        elif memory_limit and (
            worker.memory() - worker.idle_memory - running.harness_memory > memory_limit * MEGABYTE
        ):
            status = Status.MEMOUT
        else:
            return None
        cpu_now, (own_peak, programs_peak) = worker.cpu_clock(), worker.peaks()
        if worker.has_news():
            return None  # It was this process that was held up.
        worker.kill()
        cpu_seconds = None if cpu_now is None else max(0.0, cpu_now - running.cpu_before)
        peak = (own_peak + max(programs_peak, running.programs_peak)) / MEGABYTE or None
        return Outcome(status, seconds=seconds, cpu_seconds=cpu_seconds, peak_megabytes=peak)

    def _load(self, request: str, spec: str) -> SolverInfo:
        worker = self._worker_for(spec)
        worker.send(request, spec=spec)
        began = time.monotonic()
        name = split_spec(spec)[0]
        may_be_stuck = request == wire.DESCRIBE and is_file(name)
        while not worker.ended and (waited := time.monotonic() - began) < PATIENCE_SECONDS[request]:
            if may_be_stuck and waited > 10:
                self._say(f"still loading {name}; does it do its work as soon as it is imported?")
                may_be_stuck = False
            for kind, told in self._receive(worker):
                if kind == wire.NOTICE:
                    self._say(told["text"])
                elif kind == wire.REFUSED:
                    raise InputError(told["reason"])
                elif kind == wire.READY:
                    info: SolverInfo = told["solver"]
                    worker.identify(told["process"])
                    return info
        too_slow = f"it took over {PATIENCE_SECONDS[request]} s to load"
        cause = self._cause_of_death(worker) if worker.ended else too_slow
        self._dismiss(worker)
        raise InputError(f"solver {name} is unavailable: {cause}")

    def _cause_of_death(self, worker: WorkerProcess) -> str:
        try:
            require_room()
        except OSError as error:
            self._dismiss(worker)
            raise full_disk(error) from None
        return worker.cause_of_death()

    def _receive(self, worker: WorkerProcess) -> list[wire.Message]:
        if self._cancelled():
            raise Cancelled
        return worker.receive(_LOOK_SECONDS)

    def _worker_for(self, spec: str) -> WorkerProcess:
        name = split_spec(spec)[0]
        if name in self._workers and not self._workers[name].alive():
            self._dismiss(self._workers[name])
        if name not in self._workers:
            self._workers[name] = WorkerProcess(self._folder)
        return self._workers[name]

    def _dismiss(self, worker: WorkerProcess) -> None:
        worker.close()
        self._workers = {name: w for name, w in self._workers.items() if w is not worker}

    def close(self) -> None:
        for worker in list(self._workers.values()):
            self._dismiss(worker)


def _outcome(worker: WorkerProcess, running: _Running, packed: Any) -> Outcome:
    outcome = wire.unpacked(packed)
    if running.programs_peak and outcome.peak_megabytes:
        peak = outcome.peak_megabytes + running.programs_peak / MEGABYTE
        outcome = replace(outcome, peak_megabytes=peak)
    if outcome.status != Status.ERROR:
        return outcome
    return replace(outcome, message=worker.with_last_words(outcome.message or "no cause given"))
