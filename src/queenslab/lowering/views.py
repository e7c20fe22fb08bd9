"""A model's variables as literals. Each has up to three views, which are made when asked for.

direct  a literal for each value
order   a literal for each value but the least, true if the variable is at least that
bits    the binary digits of how many steps it is above its least value, from the lowest

A two-valued variable is one Boolean in all three, which is true for the greater value.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import gcd

from queenslab.lowering.cnf import Clause, Cnf

DIRECT, ORDER, BITS = "direct", "order", "bits"


class Views:
    """A variable's value determines every literal of its views."""

    def __init__(self, cnf: Cnf, domains: Sequence[Sequence[int]]) -> None:
        self.cnf, self.domains = cnf, domains
        self.made: list[dict[str, Sequence[int]]] = [{} for _ in domains]
        """Each variable's views. The first tells its value."""
        self.literals = cache(self._literals)
        self.offsets = cache(self._offsets)

    def direct(self, variable: int) -> Sequence[int]:
        if DIRECT not in (made := self.made[variable]):
            if (size := len(self.domains[variable])) == 2:
                made[DIRECT] = -(boolean := self.cnf.new()), boolean
                return made[DIRECT]
            literals = self.cnf.new.several(size)
            if ORDER not in made:  # Through that view, one value already excludes the others.
                self.cnf.group(literals, exact=True)
            self._add(variable, DIRECT, literals)
        return made[DIRECT]

    def _literals(self, variable: int) -> dict[int, int]:
        """The direct view, by value."""
        return dict(zip(self.domains[variable], self.direct(variable), strict=True))

    def order(self, variable: int) -> Sequence[int]:
        if (size := len(self.domains[variable])) == 2:
            return self.direct(variable)[1:]
        if ORDER not in self.made[variable]:
            literals = self.cnf.new.several(size - 1)
            self.cnf.clauses += ([-higher, lower] for lower, higher in pairwise(literals))
            self._add(variable, ORDER, literals)
        return self.made[variable][ORDER]

    def bits(self, variable: int) -> Sequence[int]:
        if len(self.domains[variable]) == 2:
            return self.order(variable)
        if BITS not in self.made[variable]:
            most = (offsets := self.offsets(variable))[-1] // self.step(variable)
            if most >= len(offsets) and not self.made[variable]:
                self.order(variable)  # It rules out the gaps.
            literals = self.cnf.new.several(most.bit_length())
            self.cnf.clauses += digits_at_most(literals, most)
            self._add(variable, BITS, literals)
        return self.made[variable][BITS]

    def _offsets(self, variable: int) -> Sequence[int]:
        """Its values less the least, as a range if they are evenly spaced."""
        values = self.domains[variable]
        even = range(0, values[-1] - values[0] + 1, values[1] - values[0])
        if isinstance(values, range):
            return even
        listed = [x - values[0] for x in values]
        return even if len(even) == len(listed) and list(even) == listed else listed

    def step(self, variable: int) -> int:
        offsets = self.offsets(variable)
        return offsets.step if isinstance(offsets, range) else gcd(*offsets)

    def _add(self, variable: int, view: str, literals: Sequence[int]) -> None:
        """Tie a new view to the others: each value in one implies that value in the other."""
        others = list(self.made[variable])
        self.made[variable][view] = literals
        for other in others:
            self.cnf.require_room()
            for index in range(len(self.domains[variable])):
                new, old = self._saying(variable, view, index), self._saying(variable, other, index)
                for given, implied in (new, old), (old, new):
                    unless = [-x for x in given]
                    self.cnf.clauses += ([*unless, x] for x in implied)

    def _saying(self, variable: int, view: str, index: int) -> list[int]:
        """The literals that are all true just when the variable has the value at this index."""
        literals = self.made[variable][view]
        if view == DIRECT:
            return [literals[index]]
        if view == ORDER:
            return [*literals[max(index - 1, 0) : index], *(-x for x in literals[index:][:1])]
        steps = self.offsets(variable)[index] // self.step(variable)
        return [x if steps >> place & 1 else -x for place, x in enumerate(literals)]

    def having(self, variable: int, value: int) -> list[int]:
        """The literals that are all true just when the variable has this value."""
        index = bisect_left(self.domains[variable], value)
        return self._saying(variable, next(iter(self.made[variable])), index)

    def values(self, truths: list[bool], many: int) -> list[int]:
        """The values of the first variables, given the truth of each DIMACS variable."""
        return [self._value(variable, truths) for variable in range(many)]

    def _value(self, variable: int, truths: list[bool]) -> int:
        values, (view, literals) = self.domains[variable], next(iter(self.made[variable].items()))
        if literals[0] < 0:
            return values[truths[literals[1]]]
        own = truths[literals[0] : literals[-1] + 1]
        if view == DIRECT:
            return values[own.index(True)]
        return values[sum(own) if view == ORDER else sum(x << at for at, x in enumerate(own))]


def digits_at_most(digits: Sequence[int], most: int) -> Iterator[Clause]:
    """Clauses that bound a binary number. Its digits are literals, from the lowest.

    A digit may be 1 where the bound has 0 only if a higher one is 0 where the bound has 1.
    """
    higher: list[int] = []
    for place in reversed(range(len(digits))):
        if most >> place & 1:
            higher.append(-digits[place])
        else:
            yield [-digits[place], *higher]
