"""A whole check: examine instances a round at a time, judge them, and shrink what fails."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from queenslab.core.instance import Instance
from queenslab.core.run import Conditions
from queenslab.core.solver import Mode, Status
from queenslab.errors import InputError, brief, whole_number
from queenslab.evidence.examine import (
    Case,
    Relatives,
    claimed_count,
    examine,
    finding_of,
    rests_on_origin,
)
from queenslab.evidence.mix import mix
from queenslab.evidence.outcome import Check, Tally
from queenslab.evidence.panel import Panel
from queenslab.evidence.replay import save_for_replay
from queenslab.evidence.results import Failure, Fault, Finding, Kind, Support
from queenslab.evidence.runner import Load, Runner
from queenslab.evidence.shrink import candidate_limits, repeats, shrink
from queenslab.harness.pool import Pool
from queenslab.limits import LARGEST_NUMBER
from queenslab.plugins.problems import built_in, find_problem
from queenslab.plugins.solvers import SolverInfo, is_file
from queenslab.study.inputs import Inputs
from queenslab.terminal import progress_bar, say

MIX_SECONDS = 28.0
RUN_SECONDS = 10.0
SHRINK_SECONDS = 10.0
ROUND = 36
FEW = 10
"""Up to this many instances, as in a replay, each meets all its images."""
SLOW_SHARE = 0.3
QUEENS_ONLY_HINT = (
    "It sets no `problems`, so it is given every problem. If it is meant for queens alone, "
    'add this to its class: problems = ("queens",)'
)


@dataclass(frozen=True)
class Settings:
    """The arguments of `check`. `problem` narrows the mix."""

    specs: Sequence[str]
    seconds: float | None = None
    seed: int = 0
    problem: str | None = None
    count: bool = False
    prove: bool = False
    folder: Path | None = None
    time_limit: float | None = None
    memory_limit: float | None = None
    jobs: int | None = None


def duration(seconds: float) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not seconds > 0:
        raise InputError(f"--for: expected a number of seconds above 0, found {brief(seconds)}")
    return seconds


def run_check(inputs: Inputs | None, settings: Settings, tell: Callable[[Finding], None]) -> Check:
    """Check the inputs, or else the mix. `tell` receives each finding, in order."""
    whole_number("--seed", settings.seed, 0, LARGEST_NUMBER)
    seconds = MIX_SECONDS if inputs is None else math.inf
    seconds = seconds if settings.seconds is None else duration(settings.seconds)
    limit = settings.time_limit
    if limit is None:
        limit = min(RUN_SECONDS, max(1, seconds / 14)) if inputs is None else RUN_SECONDS
    limits = Conditions.of(settings.count, limit, settings.memory_limit)
    proofs = settings.folder and settings.folder / "proofs"
    with (
        Pool(settings.jobs, say) as pool,
        closing(Panel(pool, settings.specs, settings.prove, proofs)) as panel,
    ):
        if inputs is None:
            instances = mix(settings.seed, _mixed_problems(panel, settings.problem, limits.mode))
        else:
            inputs.check_taken(panel.named, limits.mode)
            instances = inputs.instances()
        if settings.folder:
            settings.folder.mkdir(parents=True, exist_ok=True)
        if seconds < math.inf:
            panel.warm_up(pool)
        total = None if inputs is None else len(inputs)
        return _Checker(pool, panel, settings, limits, seconds, total).run(instances, tell)


def _mixed_problems(panel: Panel, problem: str | None, mode: Mode) -> list[str]:
    problems = (
        list(built_in().FIRST_PROBLEMS) if problem is None else [find_problem(problem).problem]
    )
    for solver in panel.named:
        solver.require(problems, mode)
    return [p for p in problems if any(solver.takes(p, Mode.SOLVE) for solver in panel.named)]


class _Checker:
    """`total` is the number of instances, or None for the mix."""

    def __init__(
        self,
        pool: Pool,
        panel: Panel,
        settings: Settings,
        limits: Conditions,
        seconds: float,
        total: int | None,
    ) -> None:
        self._pool, self._panel, self._settings, self._limits = pool, panel, settings, limits
        self._seconds, self._total = seconds, total
        self._started = time.monotonic()
        self._named = {solver.label for solver in panel.named}
        self._failures: dict[tuple[str, Kind], Failure] = {}
        self._totals: Counter[str] = Counter()
        self._tallies = {label: Tally() for label in panel.by_label}

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def run(self, instances: Iterator[Instance], tell: Callable[[Finding], None]) -> Check:
        total, panel = self._total, self._panel
        few = total is not None and total <= FEW
        relatives = Relatives.MANY if few else Relatives.ONE
        rationed = [] if few else [Load.TRIAL] if total else list(Load)
        shares = dict.fromkeys(rationed, SLOW_SHARE / len(panel.named))
        length = total or (self._seconds if self._seconds < math.inf else None)
        with progress_bar("checking" if total else "checking, seconds", length) as progress:

            def tick() -> None:
                progress(self._totals["instances"] if total else self._elapsed)

            runner = Runner(self._pool, self._limits, self._started + self._seconds, shares, tick)
            while not runner.expired and (solvers := self._still_checked()):
                cases = examine(islice(instances, ROUND), solvers, runner, relatives, panel.prover)
                if not cases:
                    break
                for case in cases:
                    if case.runs or not runner.expired:
                        tell(self._conclude(case, solvers))
        return self._outcome()

    def _still_checked(self) -> list[SolverInfo]:
        """A convicted solver leaves the mix, which ends when no named solver is left."""
        if self._total:
            return self._panel.solvers
        left = [s for s in self._panel.solvers if not self._tallies[s.label].failed]
        return left if any(solver.label in self._named for solver in left) else []

    def _conclude(self, case: Case, solvers: list[SolverInfo]) -> Finding:
        finding = finding_of(case)
        self._panel.keep_proof(finding)
        self._count(finding, solvers)
        if finding.dispute:
            finding = self._with_replay(finding)
        fresh = {
            (fault.solver, fault.kind): self._failure(fault, finding)
            for fault in finding.faults
            if (fault.solver, fault.kind) not in self._failures
        }
        self._failures |= fresh
        return replace(finding, failures=tuple(fresh.values()))

    def _count(self, finding: Finding, solvers: list[SolverInfo]) -> None:
        guilty = {fault.solver for fault in finding.faults}
        self._totals.update(
            instances=1,
            compared=not self._named.isdisjoint(finding.compared),
            searched=finding.searched,
            solvable=finding.status == Status.SOLVABLE,
            unsettled=finding.dispute is not None,
            unanimous=len(guilty) > 1 and guilty >= set(finding.compared) > set(),
        )
        self._totals.update([finding.support] if finding.support else [])
        due = {s.label for s in solvers if s.takes(finding.instance.problem, Mode.SOLVE)}
        for solver in due | {run.solver for run in finding.runs}:
            self._tallies[solver].add(solver, finding)

    def _with_replay(self, disputed: Finding) -> Finding:
        counters = {run.solver for run in disputed.runs if claimed_count(run) is not None}
        solvers = [solver for solver in self._panel.named if solver.label in counters]
        case = replace(disputed.instance, origin=None)
        replay, path = self._save(case, "unsettled", solvers, self._settings.time_limit)
        return replace(disputed, replay=replay, path=path)

    def _failure(self, fault: Fault, finding: Finding) -> Failure:
        solvers = self._panel.for_retrial(fault, finding)
        # All shrinking together may overrun the check's time by one budget, and a little more.
        budget = min(SHRINK_SECONDS, max(0.5, self._seconds + SHRINK_SECONDS - self._elapsed))
        limits = candidate_limits(self._limits, fault)
        runner = Runner(self._pool, limits, time.monotonic() + budget)
        case, fault, minimal = shrink(fault, finding.instance, solvers, runner)
        if not rests_on_origin(fault, case):
            case = replace(case, origin=None)
        guilty, *witnesses = solvers
        named = [guilty, *(solver for solver in witnesses if solver is not self._panel.reference)]
        # A solver that came near its limit may have erred because of it.
        run = fault.run
        pressed = run.time_limit and run.seconds > run.time_limit / 4
        time_limit = run.time_limit if pressed else self._settings.time_limit
        replay, path = self._save(case, fault.kind, named, time_limit)
        again = repeats(fault, guilty, limits)
        undeclared = is_file(guilty.name) and guilty.problems is None and case.problem != "queens"
        hint = QUEENS_ONLY_HINT if undeclared else None
        return Failure(fault, case, finding.instance, minimal, again, replay, path, hint)

    def _save(
        self, case: Instance, heading: str, solvers: list[SolverInfo], time_limit: float | None
    ) -> tuple[str, Path | None]:
        limits = replace(self._limits, time_limit=time_limit)
        return save_for_replay(case, heading, self._settings.folder, solvers, limits)

    def _outcome(self) -> Check:
        totals, notes = self._totals, []
        if totals["unanimous"]:
            notes.append("All solvers that answered failed on one board: do they share a model?")
        if self._total and totals["instances"] < self._total:
            notes.append(f"Time ran out with {self._total - totals['instances']:,} still to check.")
        return Check(
            instances=totals["instances"],
            compared=totals["compared"],
            searched=totals["searched"],
            solvable=totals["solvable"],
            unsolvable={support: totals[support] for support in Support if totals[support]},
            solvers=self._tallies,
            named=tuple(solver.label for solver in self._panel.named),
            counting=self._settings.count,
            failures=tuple(self._failures.values()),
            unsettled=totals["unsettled"],
            notes=tuple(notes),
            seconds=self._elapsed,
        )
