"""The model's constraints as tests, each of which says whether some values break it."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

from queenslab import DeclinedError
from queenslab.constraints.constraint import Constraint, Partial
from queenslab.constraints.table import Table
from queenslab.core.model import Stated

MOST_PAIRS = 3_000_000


class Test:
    """A constraint as stated. A sum or a choice can be broken early, a table only when full."""

    weight = 1
    """One more than the number of dead ends that it has caused."""

    def __init__(self, constraint: Constraint) -> None:
        self.variables: Sequence[int] = constraint.variables
        self.early = not isinstance(constraint, Table)
        self.parts = [constraint]

    def broken(self, values: Partial) -> bool:
        return any(part.broken(values) for part in self.parts)


class Pair(Test):
    """All that the all-different constraints and tables say of two variables, as one test."""

    early = False

    def __init__(self, first: int, second: int) -> None:
        self.variables = first, second
        self.parts = []
        self.gaps: list[int] = []
        """What the first value less the second may not be."""

    def broken(self, values: Partial) -> bool:
        first, second = self.variables
        if values[first] - values[second] in self.gaps:  # type: ignore[operator]
            return True
        return bool(self.parts) and super().broken(values)


def tests_by_variable(model: Stated) -> list[list[Test]]:
    """Each variable's pairs in the order of the other variable, and then its other tests."""
    different = model.constraints()
    if sum(comb(len(members), 2) for members, _ in different) > MOST_PAIRS:
        raise DeclinedError(
            f"it tests pairs of variables, and the model has over {MOST_PAIRS:,}. "
            "The solvers backtrack and minconflicts need no pairs"
        )
    pairs: dict[tuple[int, int], Pair] = {}

    def pair(first: int, second: int) -> Pair:
        return pairs.get((first, second)) or pairs.setdefault((first, second), Pair(first, second))

    for members, offsets in different:
        terms = sorted(zip(members, offsets, strict=True))
        for (first, offset), (second, other_offset) in combinations(terms, 2):
            if first != second:
                pair(first, second).gaps.append(other_offset - offset)
    others = []
    for constraint in model.others:
        if isinstance(constraint, Table) and len(constraint.variables) == 2:
            pair(*sorted(constraint.variables)).parts.append(constraint)
        else:
            others.append(Test(constraint))
    found: list[list[Test]] = [[] for _ in model.variables]
    for test in *(pairs[key] for key in sorted(pairs)), *others:
        test.variables = tuple(dict.fromkeys(test.variables))
        for variable in test.variables:
            found[variable].append(test)
    return found
