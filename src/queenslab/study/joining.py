"""The outcome of a whole instance, from those of its parts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from queenslab.core.instance import Instance, fault_in
from queenslab.core.run import Outcome
from queenslab.core.solver import Mode, Status
from queenslab.errors import call_plugin
from queenslab.terminal import amount

_ADDED = ("branches", "backtracks", "build_seconds", "solve_seconds", "cpu_seconds")
_WORST_FIRST = (Status.WRONG, Status.ERROR, Status.TIMEOUT, Status.MEMOUT, Status.UNKNOWN)


def joined(whole: Instance, mode: Mode, total: int, parts: Mapping[int, Outcome]) -> Outcome:
    """`parts` has those of the `total` that have run, by their number from 1.

    It is never `proved`: the parts' proofs do not show that the cut lost no solution.
    """
    solution = next(
        (x.solution for x in parts.values() if x.status.decided and x.solution is not None), None
    )
    count = sum(x.count or 0 for x in parts.values() if x.status.decided)
    left = total - sum(x.status.decided for x in parts.values())
    failures = [f"part {n}: {x.status}: {x.message}" for n, x in parts.items() if x.status.failed]
    cost = _cost(total, parts)
    if solution is not None and (fault := fault_in(whole, solution)):
        return replace(cost, status=Status.WRONG, message=f"a part is not of the whole: {fault}")
    if mode == Mode.SOLVE and solution is not None:
        message = failures[0] if failures else None
        return replace(cost, status=Status.SOLVABLE, solution=solution, message=message)
    if left:
        ends = Counter(x.status for x in parts.values())
        ends[Status.UNKNOWN] += total - len(parts)
        worst = [status for status in _WORST_FIRST if ends[status]]
        tally = ", ".join(f"{ends[status]:,} {status}" for status in worst)
        notes = [f"{left:,} of {amount(total, 'part')} undecided: {tally}"]
        notes += [f"the others have {amount(count, 'solution')}"] if count else []
        return replace(cost, status=worst[0], message="; ".join(notes + failures[:1]))
    told = count if mode == Mode.COUNT else None
    if count:
        return replace(cost, status=Status.SOLVABLE, solution=solution, count=told)
    return replace(cost, status=Status.UNSOLVABLE, count=told, message=call_plugin(whole.clash))


def _cost(total: int, parts: Mapping[int, Outcome]) -> Outcome:
    """A sum is known only if each of its terms is."""
    lists = {name: [getattr(x, name) for x in parts.values()] for name in _ADDED}
    sums: dict[str, Any] = {name: None if None in xs else sum(xs) for name, xs in lists.items()}
    return Outcome(
        Status.UNKNOWN,
        seconds=sum(x.seconds for x in parts.values()),
        counters={"parts": total},
        peak_megabytes=max(x.peak_megabytes or 0 for x in parts.values()) or None,
        **sums,
    )
