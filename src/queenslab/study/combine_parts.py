"""The outcome of a whole instance, from those of its parts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from queenslab.core.instance import Instance
from queenslab.core.run import Outcome
from queenslab.core.solver import Status
from queenslab.errors import call_plugin
from queenslab.questions import Question
from queenslab.terminal import amount

_ADDED = ("branches", "backtracks", "build_seconds", "solve_seconds", "cpu_seconds")
_WORST_FIRST = (Status.WRONG, Status.ERROR, Status.TIMEOUT, Status.MEMOUT, Status.UNKNOWN)


def combine_parts(
    whole: Instance, question: Question, total: int, parts: Mapping[int, Outcome]
) -> Outcome:
    """The whole's outcome. `parts` has those of the `total` that have run, by number from 1.

    It is never `proved`: the parts' proofs do not show that the cut lost no solution.
    """
    decided = [x for x in parts.values() if x.status.decided]
    left = total - len(decided)
    crashed = [x for x in parts.values() if x.status.failed and x.objective is not None]
    found = question.combine(whole, decided + crashed, not left)  # Their solutions were checked.
    solution, count = found.get("solution"), found.get("count")
    failures = [f"part {n}: {x.status}: {x.message}" for n, x in parts.items() if x.status.failed]
    cost = _cost(total, parts)
    if solution is not None and (fault := whole.solution_fault(solution)):
        return replace(cost, status=Status.WRONG, message=f"a part is not of the whole: {fault}")
    if found["status"] == Status.UNKNOWN:
        ends = Counter(x.status for x in parts.values())
        ends[Status.UNKNOWN] += total - len(parts)
        worst = [status for status in _WORST_FIRST if ends[status]]
        tally = ", ".join(f"{ends[status]:,} {status}" for status in worst)
        notes = [f"{left:,} of {amount(total, 'part')} undecided: {tally}"]
        notes += [f"the others have {amount(count, 'solution')}"] if count else []
        return replace(cost, status=worst[0], message="; ".join(notes + failures[:1]))
    if found["status"] == Status.UNSOLVABLE:
        return replace(cost, **found, message=call_plugin(whole.clash))
    return replace(cost, **found, message=failures[0] if failures else None)


def _cost(total: int, parts: Mapping[int, Outcome]) -> Outcome:
    """What the parts cost together. A sum is known only if each of its terms is."""
    lists = {name: [getattr(x, name) for x in parts.values()] for name in _ADDED}
    sums: dict[str, Any] = {name: None if None in xs else sum(xs) for name, xs in lists.items()}
    return Outcome(
        Status.UNKNOWN,
        seconds=sum(x.seconds for x in parts.values()),
        counters={"parts": total},
        peak_megabytes=max(x.peak_megabytes or 0 for x in parts.values()) or None,
        **sums,
    )
