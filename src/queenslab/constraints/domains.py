"""The values that each variable has left, while a model is folded or decomposed."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Iterable, Iterator, Sequence

from queenslab.limits import MAX_LOWERED_SIZE, MAX_MODEL_SIZE

Span = tuple[int, int]

_ALWAYS_LISTED = 64
_SPARSE_HOLES = 8
"""A range in which one value in so many is missing may as well be listed."""


class UnsolvableError(Exception):
    """Folding has shown that there is no solution."""


class TooLargeError(Exception):
    """Folding or decomposing would pass a limit."""


def require(truth: object) -> None:
    if not truth:
        raise UnsolvableError


class Domains:
    """Each step takes time for the values that it names, however many the variable has.

    A range of more than `widest` values is wide. So are shorter ones if there are very many.
    """

    def __init__(self, domains: Iterable[Sequence[int]], widest: int) -> None:
        self._values = list(domains)
        self._holes: dict[int, set[int]] = {}
        self._members: dict[int, tuple[Sequence[int], Container[int]]] = {}
        self._room = MAX_LOWERED_SIZE
        listed = sum(size for size in map(len, self._values) if size <= widest)
        self._widest = widest if listed <= MAX_MODEL_SIZE else _ALWAYS_LISTED
        self.givens: dict[int, int] = {}
        self.narrowed: set[int] = set()
        """The variables whose span has shrunk, since this was last emptied."""
        self.changes = 0

    def __len__(self) -> int:
        return len(self._values)

    def add(self, values: Sequence[int]) -> int:
        """A new variable with these ascending values."""
        self._values.append(values)
        self.spend(1 if self.is_wide(len(self) - 1) else len(values))
        return len(self) - 1

    def spend(self, size: int) -> None:
        """Call this before making so many entries."""
        self.require_room(size)
        self._room -= size

    def require_room(self, size: int) -> None:
        """Refuse at once what would be refused only after much work."""
        if size > self._room:
            raise TooLargeError(f"the model is past the limit of {MAX_LOWERED_SIZE:,} entries")

    def is_wide(self, variable: int) -> bool:
        size = len(values := self._values[variable])
        return (
            size > self._widest
            and isinstance(values, range)
            and size > _SPARSE_HOLES * len(self._holes.get(variable, ()))
        )

    def values(self, variable: int) -> Sequence[int]:
        """Its values in ascending order. A wide range still has its `holes`."""
        if holes := self._holes.get(variable):
            for end, rest in (0, slice(1, None)), (-1, slice(-1)):
                while self.is_wide(variable) and self._values[variable][end] in holes:
                    self._values[variable] = self._values[variable][rest]
            if not self.is_wide(variable):
                self._values[variable] = [x for x in self._values[variable] if x not in holes]
                del self._holes[variable]
        require(values := self._values[variable])
        return values

    def holes(self) -> Iterator[tuple[int, int]]:
        """Each wide variable with each value inside its range that it has lost."""
        for variable, holes in list(self._holes.items()):
            values = self.values(variable)
            yield from ((variable, x) for x in sorted(holes) if _has(values, x))

    def span(self, variable: int) -> Span:
        values = self.values(variable)
        return values[0], values[-1]

    def members(self, variable: int) -> Container[int]:
        """Its values, for many quick tests."""
        if isinstance(values := self.values(variable), range):
            return values
        if self._members.get(variable, [None])[0] is not values:
            self._members[variable] = values, frozenset(values)
        return self._members[variable][1]

    def keep(self, variable: int, values: Iterable[int]) -> None:
        self.changes += 1
        before = self._values[variable]
        self._values[variable] = [x for x in sorted(set(values)) if _has(before, x)]

    def remove(self, variable: int, values: Collection[int], offset: int = 0) -> None:
        """Take away each value that, plus the offset, is one of these."""
        self.changes += 1
        if len(own := self._values[variable]) < len(values) and isinstance(values, set):
            self._values[variable] = [x for x in own if x + offset not in values]
            return
        if self.is_wide(variable):
            self.spend(len(values))
        lost = [x - offset for x in values] if offset else values
        self._holes.setdefault(variable, set()).update(lost)

    def between(self, variable: int, low: float, high: float) -> None:
        """Keep the values from `low` to `high`. Either may be infinite."""
        values = self._values[variable]
        first, end = bisect_left(values, low), bisect_right(values, high)
        require(first < end)
        if end - first < len(values):
            self._values[variable] = values[first:end]
            self.narrowed.add(variable)
            self.changes += 1


def _has(ascending: Sequence[int], value: int) -> bool:
    place = bisect_left(ascending, value)
    return place < len(ascending) and ascending[place] == value
