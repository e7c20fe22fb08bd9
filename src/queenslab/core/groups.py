"""The Boolean view of a model.

literal  one value of one variable, numbered from 0, variable by variable
group    literals of which at most one is true; in an exact group, exactly one
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Groups:
    """Group g holds `literals[starts[g]:starts[g + 1]]`.

    In a model, group v is the domain of variable v, and the constraints' groups follow. An exact
    group with no literal makes the model unsolvable. A group that forbids nothing is left out.
    """

    starts: Integers
    literals: Integers
    exact: NDArray[np.bool_]

    @classmethod
    def from_lists(cls, groups: Sequence[Sequence[int]], exact: Sequence[bool]) -> "Groups":
        return cls(*joined(groups), np.array(exact, np.bool_))

    def __iter__(self) -> Iterator[tuple[list[int], bool]]:
        """Each group's literals as Python integers, and whether it is exact."""
        return zip(split(self.literals, self.starts), self.exact.tolist(), strict=True)

    def __add__(self, more: "Groups") -> "Groups":
        starts = np.concatenate([self.starts, more.starts[1:] + len(self.literals)])
        literals = np.concatenate([self.literals, more.literals])
        return Groups(starts, literals, np.concatenate([self.exact, more.exact]))


def starts_of(sizes: Integers) -> Integers:
    """Where lists of these sizes start when they are joined, and where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def joined(lists: Sequence[Sequence[int]]) -> tuple[Integers, Integers]:
    """Where each list starts, and all their items."""
    starts = starts_of(np.fromiter(map(len, lists), np.int64, len(lists)))
    return starts, np.fromiter(chain.from_iterable(lists), np.int64, starts[-1])


def split(items: Integers, starts: Integers) -> Iterator[list[int]]:
    return (items[start:end].tolist() for start, end in pairwise(starts.tolist()))
