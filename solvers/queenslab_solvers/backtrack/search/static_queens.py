"""The static search on a queens board whose rows fit in a word: the same tree, in registers.

Layout. The stack has a line for each free row, with a bit for each column: the columns yet to
try, the columns and diagonals taken by the queens above, and the row's own queen. The line also
holds the row's open columns and its distance from the free row above.
"""

import numpy as np
from numpy.typing import NDArray

from queenslab.core.model import AllDifferentModel
from queenslab_solvers.backtrack.compiling.bits import popcount
from queenslab_solvers.backtrack.compiling.jit import CHECKED, kernel

WIDEST = 64

_SLICE = 1_000_000
_ONE = np.uint64(1)
_UNTRIED, _COLUMNS, _DIFFERENCES, _SUMS, _QUEEN, _OPEN, _GAP, _FIELDS = range(8)


class QueensSearch:
    """The search's state. The board has at least one free row."""

    def __init__(self, model: AllDifferentModel) -> None:
        size = len(model.variables)
        self._stack = np.zeros((size, _FIELDS), np.uint64)
        owners = np.repeat(np.arange(size), np.diff(model.starts))
        np.add.at(self._stack[:, _OPEN], owners, _ONE << model.values.astype(np.uint64))
        self._stack[1:, _GAP] = np.diff(model.variables)
        self._stack[0, _UNTRIED] = self._stack[0, _OPEN]

    def advance(self, depth: int, stop_at_solution: bool) -> tuple[int, int, int]:
        return _advance(self._stack, depth, stop_at_solution, _SLICE)

    def values(self) -> list[int]:
        return [queen.bit_length() - 1 for queen in self._stack[:, _QUEEN].tolist()]


@kernel
def _advance(
    stack: NDArray[np.uint64], depth: int, stop_at_solution: bool, work: int
) -> tuple[int, int, int]:
    at, last = np.uint64(depth), np.uint64(len(stack) - 1)
    untried, columns = stack[at, _UNTRIED], stack[at, _COLUMNS]
    differences, sums = stack[at, _DIFFERENCES], stack[at, _SUMS]
    found = placed = 0
    while placed < work:
        if not untried:
            if not at:
                return -1, found, placed
            at -= _ONE
            untried, columns = stack[at, _UNTRIED], stack[at, _COLUMNS]
            differences, sums = stack[at, _DIFFERENCES], stack[at, _SUMS]
            continue
        if CHECKED:
            assert popcount(columns) == at, "each row above has a column of its own"
            assert not untried & (columns | differences | sums), "a column to try is safe"
            assert not untried & ~stack[at, _OPEN], "a column to try is open"
        queen = untried & -untried
        untried ^= queen
        stack[at, _UNTRIED], stack[at, _QUEEN] = untried, queen
        placed += 1
        if at == last:
            found += 1
            if stop_at_solution:
                break
            continue
        below = at + _ONE
        gap = stack[below, _GAP]
        rightward, leftward = (differences | queen) << gap, (sums | queen) >> gap
        safe = stack[below, _OPEN] & ~(columns | queen | rightward | leftward)
        if safe:
            at, untried, columns = below, safe, columns | queen
            differences, sums = rightward, leftward
            stack[at, _UNTRIED], stack[at, _COLUMNS] = untried, columns
            stack[at, _DIFFERENCES], stack[at, _SUMS] = differences, sums
    return int(np.int64(at)), found, placed
