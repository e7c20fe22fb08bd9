"""Counting once the solutions that differ only in helpers, in a search that places variables."""

from collections.abc import Collection, Sequence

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
