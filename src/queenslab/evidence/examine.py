"""Gathering all that can be learned about instances, before any of it is judged.

case       an instance, its exhaustive search and its runs
image      a turned or mirrored case: it has as many solutions
loosened   a solvable case less one given: it is solvable too
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from queenslab.core.instance import Instance, Solution
from queenslab.core.run import Run
from queenslab.core.solver import Mode, Status
from queenslab.evidence.exhaustive import DISPUTE_STEPS, Search, search
from queenslab.evidence.givens import without
from queenslab.evidence.runner import Load, Request, Runner
from queenslab.plugins.solvers import SolverInfo

T = TypeVar("T")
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
