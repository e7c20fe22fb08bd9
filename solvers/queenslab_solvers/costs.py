"""The objective as the libraries get it: a sum to minimise, with the smallest coefficients."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil, gcd, isfinite

from queenslab import Answer, Status, Task
from queenslab.constraints.statement import times
from queenslab_solvers.tally import GaveUpError

CREEPING = 500
"""After so many improvements, it is asked whether ten times as many could reach the least cost."""
TOO_WIDE = "the objective is too wide for its library"
TOO_SLOW = "its library improves in steps that are too small"


class Cost:
    """It has no `terms` unless the task is optimising and one solution can beat another."""

    def __init__(self, task: Task) -> None:
        self.task, domains = task, task.stated.compact_domains
        objective = task.stated.objective if task.optimising and all(domains) else None
        self._fixed, free = objective.constant if objective else 0, []
        for variable, factor in objective.terms if objective else ():
            if len(domains[variable]) > 1:
                free.append((variable, factor))
            else:
                self._fixed += factor * domains[variable][0]
        self._unit = task.sign * gcd(*(factor for _, factor in free)) if free else 1
        self.terms = [(variable, factor // self._unit) for variable, factor in free]
        spans = [times((domains[v][0], domains[v][-1]), factor) for v, factor in self.terms]
        self.least, self.most = (sum(span[end] for span in spans) for end in (0, 1))
        self.reach = sum(max(map(abs, span)) for span in spans)
        """The largest number, in either direction, that a part of the sum can be."""
        self._improvements, self._earlier = 0, self.most

    def of(self, values: Sequence[int]) -> int:
        return sum(factor * int(values[variable]) for variable, factor in self.terms)

    def bound(self, floor: float | None, offset: int = 0) -> int | None:
        """The objective's bound, given that no solution costs less than `floor` plus `offset`.

        A float may be off by up to a half, so it must be far below 2⁵³.
        """
        if floor is None or not isfinite(floor):
            return None
        whole = floor if isinstance(floor, int) else ceil(floor - 0.5)
        return self._fixed + self._unit * max(whole + offset, self.least)

    def creeps(self, values: Sequence[int]) -> bool:
        """Tell it of each improvement. Whether they are far too small for the way that is left."""
        self._improvements += 1
        if self._improvements % CREEPING > 1:
            return False
        cost = self.of(values)
        gained, self._earlier = self._earlier - cost, cost
        return not self._improvements % CREEPING and 10 * gained < cost - self.least

    def watched(self, found: Iterable[Iterable[int]]) -> Iterator[list[int]]:
        """A library's ever better solutions, until one cannot be beaten, or they creep."""
        for values in map(list, found):
            yield values
            if not self.terms:
                return
            if self.creeps(values):
                raise GaveUpError(handed_back(self.task, TOO_SLOW).message)


def handed_back(task: Task, reason: str = TOO_WIDE) -> Answer:
    """Have the harness go on, by asking for verdicts under ever tighter bounds."""
    task.wants_driving = True
    return Answer(Status.UNKNOWN, message=reason)
