"""`cumulative`: at no time do the running tasks demand more than a capacity."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from typing import Self, TypeVar

from queenslab.constraints.constraint import Decomposition, Global
from queenslab.constraints.domains import Domains, Span
from queenslab.constraints.statement import Statement
from queenslab.errors import InputError

T = TypeVar("T")

TIMES_FOR_A_TASK = 16
"""With no more times than this for each task, the decomposition looks at every time."""


def cumulative(
    model: Statement,
    starts: Iterable[int],
    durations: Iterable[int],
    demands: Iterable[int],
    capacity: int,
) -> None:
    """At no time do the running tasks demand more than the capacity. All of these are variables.

    A task runs from its start until just before its start plus its duration.
    """
    named = {"starts": starts, "durations": durations, "demands": demands}
    first, *others = lists = [model._variables("cumulative", x, what) for what, x in named.items()]
    for what, other in zip(["durations", "demands"], others, strict=True):
        if len(other) != len(first):
            raise InputError(f"cumulative: {len(other)} {what} for {len(first)} starts")
    operands = sum(lists, ()) + model._variables("cumulative", [capacity])
    model._add_global(Cumulative, "cumulative", operands)


def tasks_of(operands: Sequence[T]) -> list[tuple[T, T, T]]:
    """Each task's start, duration and demand."""
    size = len(operands) // 3
    return [(operands[i], operands[size + i], operands[2 * size + i]) for i in range(size)]


@dataclass(frozen=True, slots=True)
class Cumulative(Global):
    """Its operands are the starts, the durations, the demands and the capacity."""

    def is_hopeless(self, spans: list[Span]) -> bool:
        changes: Counter[int] = Counter()
        for (early, late), (shortest, longest), (demand, _) in tasks_of(spans):
            # The least that it can demand: where it surely runs, or if it supplies, where it may.
            start, end = (late, early + shortest) if demand >= 0 else (early, late + longest)
            if start < end:
                changes[start] += demand
                changes[end] -= demand
        loads = accumulate((changes[time] for time in sorted(changes)), initial=0)
        return max(loads) > spans[-1][1]

    def folded(self, domains: Domains) -> Self | None:
        self.confine(domains, {len(self.constants) - 1: (0, inf)})  # At some time no task runs.
        return Global.folded(self, domains)

    @property
    def is_usual(self) -> bool:
        """Libraries take no negative duration or demand."""
        return all(min(duration[0], demand[0]) >= 0 for _, duration, demand in tasks_of(self.spans))

    def decompose(self, model: Decomposition) -> None:
        """The load can rise only where a task starts, or where one with a negative demand ends."""
        operands = self.as_variables(model)
        tasks, spans = tasks_of(operands), tasks_of(self.spans)
        first = min((start[0] for start, _, _ in spans), default=0)
        end = max((start[1] + duration[1] for start, duration, _ in spans), default=0)
        if end - first <= TIMES_FOR_A_TASK * len(tasks):
            times = [[model.constant(time)] for time in range(first, end)]
        else:
            times = [[start] for start, _, _ in tasks]
            times += [[s, d] for (s, d, _), x in zip(tasks, spans, strict=True) if x[2][0] < 0]
        model.domains.require_room(2 * len(times) * len(tasks))
        for time in times:
            loads = [model.gated(_runs(model, s, d, time), demand) for s, d, demand in tasks]
            model.linear([*loads, (operands[-1], -1)], "<=", 0)


def _runs(model: Decomposition, start: int, duration: int, time: list[int]) -> int:
    """A Boolean for whether a task runs at the time to which these variables add up."""
    lead = [(start, 1), *((variable, -1) for variable in time)]
    begun, unfinished = model.truth(lead, "<=", 0), model.truth([*lead, (duration, 1)], ">=", 1)
    for one, other in (begun, unfinished), (unfinished, begun):
        if one in model.domains.givens:
            return other if model.domains.givens[one] else one
    runs = model.hidden([0, 1])
    model.choices("at_least_one", [(runs, 0), (begun, 1)])
    model.choices("at_least_one", [(runs, 0), (unfinished, 1)])
    model.choices("at_least_one", [(runs, 1), (begun, 0), (unfinished, 0)])
    return runs
