"""Gathering all that can be learned about instances, before any of it is judged.

case       an instance, its exhaustive search and its runs
image      a turned or mirrored case: it has as many solutions
loosened   a solvable case less one given: it is solvable too
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TypeVar

from queenslab.core.instance import Instance, Solution
from queenslab.core.run import Run
from queenslab.core.solver import Mode, Status
from queenslab.evidence.exhaustive import DISPUTE_STEPS, Search, search
from queenslab.evidence.givens import without
from queenslab.evidence.judge import Claim, Kind, Known, judge
from queenslab.evidence.results import Fault, Finding
from queenslab.evidence.runner import Load, Request, Runner
from queenslab.evidence.wording import solutions
from queenslab.plugins.problems import generators, redrawn
from queenslab.plugins.solvers import SolverInfo

T = TypeVar("T")
SEARCH = "exhaustive search"
MOST_SOLUTIONS_COUNTED = 400
MOST_PLACEMENTS_TRIED = 256
"""Up to the empty 16×16 board, a count is worth a trial. Fast counters only start near there."""
QUICK_SECONDS = 1.0
"""A solver that takes longer on an instance is spared its relatives."""


class Relatives(IntEnum):
    """How many images and loosened cases to try. A larger choice includes a smaller one."""

    NONE = 0
    ONE = 1
    MANY = 7


@dataclass
class Case:
    instance: Instance
    search: Search
    runs: list[Run] = field(default_factory=list)
    images: dict[str, "Case"] = field(default_factory=dict)
    loosened: dict[str, "Case"] = field(default_factory=dict)

    @property
    def small(self) -> bool:
        return self.search.count is not None

    @property
    def solution(self) -> Solution | None:
        """One that has passed the checker."""
        found = (run.solution for run in self.runs if run.status == Status.SOLVABLE)
        return next(filter(None, found), self.search.solution)

    @property
    def with_images(self) -> list["Case"]:
        return [self, *self.images.values()]


Work = list[tuple[Case, Sequence[SolverInfo]]]


def claimed_count(run: Run) -> int | None:
    return 0 if run.status == Status.UNSOLVABLE else run.count


def examine(
    instances: Iterable[Instance],
    solvers: Sequence[SolverInfo],
    runner: Runner,
    relatives: Relatives,
    prover: SolverInfo | None = None,
) -> list[Case]:
    """Decide each instance. Count it if it is small or the limits say so, or else try to."""
    cases = [Case(instance, search(instance)) for instance in instances]
    _run(runner, Mode.SOLVE, [(case, solvers) for case in cases])
    deciding: Work = []
    counting: Work = []
    trials: Work = []
    for case in cases:
        decided = {run.solver: run.seconds for run in case.runs if run.status.decided}
        able = [solver for solver in solvers if solver.label in decided]
        quick = [solver for solver in able if decided[solver.label] < QUICK_SECONDS]
        if relatives and quick:
            _add_relatives(case, relatives)
        deciding += [(other, quick) for other in (*case.images.values(), *case.loosened.values())]
        few = case.search.count is not None and case.search.count <= MOST_SOLUTIONS_COUNTED
        if few or runner.limits.mode == Mode.COUNT:
            counting += [(case, able), *((image, quick) for image in case.images.values())]
        elif (case.search.placements or math.inf) <= MOST_PLACEMENTS_TRIED:
            trials.append((case, quick))
        refuted = not case.solution and (decided or case.small)
        if prover and refuted and not any(run.proved for run in case.runs):
            deciding.append((case, [prover]))
    _run(runner, Mode.COUNT, counting)
    _try_counts(runner, trials)
    _run(runner, Mode.SOLVE, deciding)
    for case in cases:
        if not case.small and _counts_differ(case) and not runner.expired:
            case.search = search(case.instance, DISPUTE_STEPS)
    return cases


def _run(runner: Runner, mode: Mode, work: Work, load: Load | None = None) -> None:
    requests = [
        Request(case.instance, solvers, load or (Load.SMALL if case.small else Load.LARGE))
        for case, solvers in work
    ]
    for (case, _), runs in zip(work, runner.run(requests, mode), strict=True):
        case.runs += runs


def _try_counts(runner: Runner, trials: Work) -> None:
    """A solver that finishes also counts the images, so even a lone count meets a second."""
    _run(runner, Mode.COUNT, trials, Load.TRIAL)
    images: Work = []
    for case, solvers in trials:
        finished = {run.solver for run in case.runs if run.count is not None}
        able = [solver for solver in solvers if solver.label in finished]
        images += [(image, able) for image in case.images.values()]
    _run(runner, Mode.COUNT, images, Load.TRIAL)


def _add_relatives(case: Case, how_many: int) -> None:
    instance = case.instance
    views = {image: name for name, image in instance.symmetries().items() if image != instance}
    for image in _some(list(views), how_many, instance):
        case.images[views[image]] = Case(image, Search(case.search.count))
    if case.solution:
        for given in _some(instance.givens(), how_many, instance):
            if loosened := without(instance, [given]):
                case.loosened[instance.describe(given)] = Case(loosened, Search())


def _some(choices: list[T], how_many: int, instance: Instance) -> list[T]:
    """The instance itself makes the choice, so a replay makes the same."""
    start = int(instance.id, 16) % max(1, len(choices))
    return (choices[start:] + choices[:start])[:how_many]


def _counts_differ(case: Case) -> bool:
    counts = {claimed_count(run) for member in case.with_images for run in member.runs}
    # Counts that the evidence already refutes need no longer search.
    least = max(case.search.at_least, any(member.solution for member in case.with_images))
    return sum(count is not None and count >= least for count in counts) > 1


def finding_of(case: Case) -> Finding:
    """At most one fault of each kind for a solver, on the instance itself where there is one."""
    solvable = _why_solvable(case)
    faults: dict[tuple[str, Kind], Fault] = {}
    for fault in _faults(case, solvable):
        faults.setdefault((fault.solver, fault.kind), fault)
    if not case.small:
        guilty = {solver for solver, _ in faults}
        faults |= {(fault.solver, fault.kind): fault for fault in _contradictions(case, guilty)}
    guilty = {solver for solver, _ in faults}
    standing = [run for run in case.runs if run.status.decided and run.solver not in guilty]
    verdict = judge(list(map(Claim.of, standing)), _known(case.search, solvable))
    counts = {run.solver: count for run in standing if (count := claimed_count(run)) is not None}
    dispute = ", ".join(f"{solver} counts {number:,}" for solver, number in counts.items())
    answered = {run.solver for run in case.runs if run.status.decided}
    searched = case.small or case.search.solution is not None
    return Finding(
        instance=case.instance,
        status=verdict.status,
        count=verdict.count,
        support=verdict.support,
        supporters=(*counts, *([SEARCH] if case.small else [])) if verdict.support else (),
        compared=tuple(sorted(answered if searched or len(answered) > 1 else ())),
        counted=_counted(case),
        searched=case.small,
        faults=tuple(faults.values()),
        dispute=dispute if verdict.disagreement else None,
        runs=tuple(case.runs),
    )


def rests_on_origin(fault: Fault, case: Instance) -> bool:
    """Whether a "no" is refuted by no solution in hand, but by how the case was drawn."""
    return fault.kind == Kind.VERDICT and fault.solution is None and _is_planted(case)


def _counted(case: Case) -> tuple[str, ...]:
    counts = [run for run in case.runs if run.status.decided and claimed_count(run) is not None]
    if not case.small and len({run.solver for run in counts}) < 2:
        return ()
    return tuple(sorted(run.solver for run in counts if run.mode == Mode.COUNT))


def _faults(case: Case, solvable: str | None) -> Iterator[Fault]:
    yield from _convictions(case, solvable, case.search)
    for view, image in case.images.items():
        inherited = solvable and f"it is a solvable board, {view}"
        yield from _convictions(image, _found_by(image) or inherited, case.search)
    for given, loosened in case.loosened.items():
        inherited = f"it has a checked solution even with the {given}"
        for fault in _convictions(loosened, _found_by(loosened) or inherited, Search()):
            yield replace(fault, solution=fault.solution or case.solution)


def _known(search: Search, solvable: str | None) -> Known:
    return Known(search.count, max(search.at_least, bool(solvable)))


def _convictions(case: Case, solvable: str | None, search: Search) -> Iterator[Fault]:
    """The judge's findings against single runs, each with its evidence in words."""
    amiss = judge(list(map(Claim.of, case.runs)), _known(search, solvable)).amiss
    for run in case.runs:
        kind, shown = amiss.get(Claim.of(run)), None
        counting = "when counting, " if run.mode == Mode.COUNT else ""
        if run.status.failed:
            evidence, shown = f"{counting}{run.message}", run.solution
            kind = Kind.COUNT if kind == Kind.SOLUTION and counting and shown is None else kind
        elif kind == Kind.VERDICT:
            against = solvable or "a checked proof shows that there is no solution"
            evidence, shown = f"{counting}it says {run.status}, but {against}", case.solution
        elif kind == Kind.COUNT:
            found = solutions(search.at_least if search.count is None else search.count)
            found = f"at least {found}" if search.count is None else found
            evidence = f"it counts {run.count:,}, but {SEARCH} finds {found}"
        else:
            continue
        assert kind
        yield Fault(run.solver, kind, evidence, case.instance, shown, run)


def _contradictions(case: Case, guilty: set[str]) -> Iterator[Fault]:
    """Two counts of one board by one solver convict it, though neither is known to be right."""
    first: dict[str, tuple[str, int]] = {}
    for view, member in {"as it stands": case, **case.images}.items():
        for run in member.runs:
            count = claimed_count(run)
            if count is None or run.solver in guilty:
                continue
            first_view, first_count = first.setdefault(run.solver, (view, count))
            if count != first_count:
                evidence = (
                    f"it finds {solutions(first_count)} on the board {first_view}, "
                    f"but {count:,} on the board {view}"
                )
                yield Fault(run.solver, Kind.COUNT, evidence, member.instance, None, run)


def _why_solvable(case: Case) -> str | None:
    if found := _found_by(case):
        return found
    for view, image in case.images.items():
        if found := _found_by(image):
            return f"on the board {view}, {found}"
    return "it was planted from a full solution" if _is_planted(case.instance) else None


def _found_by(case: Case) -> str | None:
    finders = [run.solver for run in case.runs if run.status == Status.SOLVABLE and run.solution]
    finders += [SEARCH] if case.search.solution else []
    return f"{finders[0]} found a solution that passes the checker" if finders else None


def _is_planted(instance: Instance) -> bool:
    generator = instance.origin and generators().get(instance.origin.generator or "")
    return bool(generator and generator.planted and redrawn(instance))
