"""Clauses: a formula that is being written, "at most one" as clauses, and DIMACS text.

Here a literal is as in DIMACS: a variable's number from 1, or its negation.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from queenslab.constraints.domains import TooLargeError
from queenslab.core.groups import Groups, Integers
from queenslab.limits import MAX_HELD_CLAUSES

Clause = Sequence[int]
NewVariable = Callable[[], int]
Encoding = Callable[[list[int], NewVariable], Iterable[Clause]]

FEW = 6
"""Up to this many literals, a further level of helpers saves no clause over the pairs."""
MOST_PAIRWISE_CLAUSES = 1_000_000
"""Pairwise clauses grow as N³. An empty board passes this many at N = 85."""


class Numbering:
    """A `NewVariable`. `top` is the highest variable so far."""

    def __init__(self, top: int) -> None:
        self.top = top

    def __call__(self) -> int:
        self.top += 1
        return self.top

    def several(self, size: int) -> range:
        self.top += size
        return range(self.top - size + 1, self.top + 1)


class Cnf:
    """A formula that is being written. Its at-most-one groups wait for an `Encoding`."""

    def __init__(self) -> None:
        self.new = Numbering(0)
        self.clauses: list[Clause] = []
        self.totals: dict[object, list[int]] = {}
        """The binary digits of each sum that adders have worked out."""
        self._groups: list[Sequence[int]] = []
        self._exact: list[bool] = []
        self._postponed: list[Callable[[], None]] = []
        self._reserved = 0

    def require_room(self, clauses: int = 0) -> None:
        if len(self.clauses) + self._reserved + clauses > MAX_HELD_CLAUSES:
            raise TooLargeError(f"the formula is past the limit of {MAX_HELD_CLAUSES:,} clauses")

    def postpone(self, write: Callable[[], None], clauses: int) -> None:
        """Have about so many clauses written last, so that too large a formula is refused first."""
        self.require_room(clauses)
        self._reserved += clauses
        self._postponed.append(write)

    def group(self, literals: Sequence[int], exact: bool) -> None:
        """At most one of these literals is true, or exactly one. They all differ."""
        if len(set(map(abs, literals))) == len(literals):
            self._groups.append(literals)
            self._exact.append(exact)
        else:  # Of a literal and its negation, one is true.
            both = min(set(literals).intersection(-x for x in literals), key=abs)
            self.clauses += ([-x] for x in literals if abs(x) != abs(both))

    def take(self, tick: Callable[[], None]) -> tuple[Groups, list[Clause]]:
        """What has been written since the last call."""
        for write in self._postponed:
            tick()
            write()
        self._postponed, self._reserved = [], 0
        taken = Groups.from_lists(self._groups, self._exact), self.clauses
        self._groups, self._exact, self.clauses = [], [], []
        return taken


def at_most_one(literals: Iterable[int]) -> Iterator[Clause]:
    """A clause for each pair. It needs no new variables, so it keeps the number of solutions."""
    return combinations([-literal for literal in literals], 2)


def pairwise(literals: list[int], new_variable: NewVariable) -> Iterator[Clause]:
    return at_most_one(literals)


def commander(literals: list[int], new_variable: NewVariable) -> Iterator[Clause]:
    """Each three literals get a commander, true just if one of them is (Klieber and Kwon)."""
    while len(literals) > FEW:
        commanders = []
        for start in range(0, len(literals), 3):
            squad = literals[start : start + 3]
            commanders.append(chief := new_variable() if len(squad) > 1 else squad[0])
            if len(squad) > 1:
                yield from at_most_one(squad)
                yield from ([-literal, chief] for literal in squad)
                yield [-chief, *squad]
        literals = commanders
    yield from at_most_one(literals)


def pair_count(starts: Integers) -> int:
    """How many pairwise clauses the groups take that start at these places."""
    sizes = starts[1:] - starts[:-1]
    return int((sizes * (sizes - 1) // 2).sum())


def clause_line(clause: Clause) -> str:
    return " ".join([*map(str, clause), "0\n"])


def dimacs_header(variables: int, clauses: int) -> str:
    return f"p cnf {variables} {clauses}\n"
