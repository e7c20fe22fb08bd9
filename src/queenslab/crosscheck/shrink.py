"""Reducing a fault to a small case.

A candidate fails if checking it alone convicts the same solver of the same kind of fault. The
replay command checks it alone too, and so it fails again.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from queenslab.crosscheck.examine import Relatives, examine
from queenslab.crosscheck.givens import pare
from queenslab.crosscheck.judge import judge
from queenslab.crosscheck.results import Fault
from queenslab.crosscheck.runner import Runner
from queenslab.errors import InputError
from queenslab.harness.pool import Pool
from queenslab.harness.records import Conditions
from queenslab.problems import Instance
from queenslab.registry import SolverInfo


class Shrunk(NamedTuple):
    case: Instance
    fault: Fault
    minimal: bool


def shrink(fault: Fault, case: Instance, solvers: Sequence[SolverInfo], runner: Runner) -> Shrunk:
    """`case` is the instance whose check found the fault. The runner's deadline is the budget."""
    tried: dict[tuple[Instance, Relatives], Fault | None] = {}
    relatives = Relatives.NONE

    def fault_in(candidate: Instance) -> Fault | None:
        if (candidate, relatives) not in tried:
            [examined] = examine([candidate], solvers, runner, relatives)
            alike = (
                other
                for other in judge(examined).faults
                if (other.solver, other.kind) == (fault.solver, fault.kind)
            )
            tried[candidate, relatives] = next(alike, None)
        return tried[candidate, relatives]

    def fails(candidate: Instance) -> bool:
        return fault_in(candidate) is not None

    def smaller(instance: Instance) -> Instance:
        with suppress(InputError):  # Past the limit on free squares.
            for candidate in instance.smaller():
                if runner.expired:
                    break
                if fails(candidate):
                    return candidate
        return instance

    if fails(fault.instance):
        case = fault.instance
    else:
        relatives = Relatives.MANY
        if not fails(case):
            return Shrunk(case, fault, not runner.expired)
    while (reduced := pare(smaller(case), fails, lambda: runner.expired)) != case:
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
