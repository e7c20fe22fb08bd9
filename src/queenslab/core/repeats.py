"""What the solutions so far rule out, in a search that places variables."""

from collections.abc import Collection, Sequence

from queenslab.constraints.objective import Objective

REPEATED = "only helpers could differ from a solution that was found before"


class Repeats:
    """The solutions found so far. Some values are `in` it if they can only lead to one of those."""

    def __init__(self, helpers: Collection[int], real: int | None = None) -> None:
        """The variables from `real` on are hidden."""
        self._helpers, self._real = helpers, real
        self._found: set[tuple[int | None, ...]] = set()

    def add(self, solution: Sequence[int | None]) -> None:
        if self._helpers:
            self._found.add(self._key(solution))

    def __bool__(self) -> bool:
        return bool(self._found)

    def __contains__(self, values: Sequence[int | None]) -> bool:
        return bool(self._found) and self._key(values) in self._found

    def _key(self, values: Sequence[int | None]) -> tuple[int | None, ...]:
        return tuple(x for v, x in enumerate(values[: self._real]) if v not in self._helpers)


class Record:
    """As `Repeats`, for branch and bound: some values are `in` it if they cannot beat the best."""

    def __init__(self, objective: Objective, domains: Sequence[Sequence[int]]) -> None:
        sign = -1 if objective.maximises else 1
        self._terms = [
            (v, sign * factor, min(sign * factor * x for x in (domains[v][0], domains[v][-1])))
            for v, factor in objective.terms
        ]
        self._best: int | None = None

    def add(self, solution: Sequence[int | None]) -> None:
        self._best = self._least_cost(solution)

    def __contains__(self, values: Sequence[int | None]) -> bool:
        return self._best is not None and self._least_cost(values) >= self._best

    def _least_cost(self, values: Sequence[int | None]) -> int:
        return sum(least if (x := values[v]) is None else f * x for v, f, least in self._terms)
