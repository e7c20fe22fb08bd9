"""Reducing a fault to a small case.

A candidate fails if checking it alone convicts the same solver of the same kind of fault. The
replay command checks it alone too, and so it fails again.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from queenslab.core.instance import Instance
from queenslab.core.run import Conditions
from queenslab.core.solver import Mode, Status
from queenslab.errors import InputError
from queenslab.evidence.examine import Relatives, examine, finding_of
from queenslab.evidence.givens import pare
from queenslab.evidence.results import Fault
from queenslab.evidence.runner import Load, Request, Runner
from queenslab.harness.pool import Pool
from queenslab.plugins.solvers import SolverInfo


class Shrunk(NamedTuple):
    case: Instance
    fault: Fault
    minimal: bool


def shrink(fault: Fault, case: Instance, solvers: Sequence[SolverInfo], runner: Runner) -> Shrunk:
    """`case` is the instance whose check found the fault, and the first solver is the guilty one.

    The runner's deadline is the budget.
    """
    tried: dict[tuple[Instance, Relatives], Fault | None] = {}
    relatives = Relatives.NONE

    def fault_in(candidate: Instance) -> Fault | None:
        if (candidate, relatives) not in tried:
            [examined] = examine([candidate], solvers, runner, relatives)
            alike = (
                other
                for other in finding_of(examined).faults
                if (other.solver, other.kind) == (fault.solver, fault.kind)
            )
            tried[candidate, relatives] = next(alike, None)
        return tried[candidate, relatives]

    @cache
    def verdicts(candidate: Instance) -> list[Status]:
        [runs] = runner.run([Request(candidate, solvers[:1], Load.LARGE)], Mode.SOLVE)
        return [run.status for run in runs]

    def fails(candidate: Instance) -> bool:
        # The guilty solver's own run clears most candidates, with no need for evidence.
        if relatives or fault.run.mode == Mode.COUNT:
            suspect = any(status.decided for status in verdicts(candidate))
        else:
            suspect = fault.run.status in verdicts(candidate)
        return suspect and fault_in(candidate) is not None

    def smaller(instance: Instance, stride: int) -> Instance:
        with suppress(InputError):  # Past the limit on free squares.
            for index, candidate in enumerate(instance.smaller()):
                if runner.expired:
                    break
                if index % stride == 0 and fails(candidate):
                    return candidate
        return instance

    if fails(fault.instance):
        case = fault.instance
    else:
        relatives = Relatives.MANY
        if not fails(case):
            return Shrunk(case, fault, minimal=False)
    # A large board has many smaller ones, so at first only some are tried.
    for stride in case.n // 4 | 1, 1:
        while (reduced := pare(smaller(case, stride), fails, lambda: runner.expired)) != case:
            case = reduced
    return Shrunk(case, fault_in(case) or fault, not runner.expired)


def candidate_limits(limits: Conditions, fault: Fault) -> Conditions:
    """A candidate that takes far longer than the fault did is no use as a smaller case."""
    generous = max(1.0, 5 * fault.run.seconds)
    return replace(limits, time_limit=min(limits.time_limit or math.inf, generous))


def repeats(fault: Fault, solver: SolverInfo, limits: Conditions) -> bool:
    """Whether the solver gives the same answer in a process that has run nothing else."""
    with Pool(1) as pool:
        run = pool.run(fault.instance, solver, replace(limits, mode=fault.run.mode))
    return (run.status, run.count) == (fault.run.status, fault.run.count)
