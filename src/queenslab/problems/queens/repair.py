"""Local search for solutions that break one given alone, and so show that it is needed.

A queen stands in each row and column, and a step swaps the columns of two rows. After one
given's solution the next is a few steps away, where a solver would start afresh each time.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from queenslab.core.groups import Integers
from queenslab.core.instance import Given

LARGEST = 3000
STEPS = 60
"""For each given. The first also gets three for each row, as it starts from a random board."""
SPARE_FAILURES = 20
"""It gives up when so many more givens have failed than have succeeded."""
CLOSED = 10
"""Standing on a closed square costs as much as so many attacks."""


def near_solutions(
    n: int, givens: Sequence[Given], doubted: Sequence[Given]
) -> Iterator[tuple[Given, list[int]]]:
    if n > LARGEST:
        return
    board = _Board(n)
    for given in givens:
        board.close(given, CLOSED)
    steps, patience = STEPS + 3 * n, SPARE_FAILURES
    for given in doubted:
        board.close(given, -CLOSED)
        solved = any(board.step() for _ in range(steps))
        if solved:
            yield given, board.columns.tolist()
        board.close(given, CLOSED)
        steps, patience = STEPS, patience + (1 if solved else -1)
        if not patience:
            return


class _Board:
    def __init__(self, n: int) -> None:
        self.random = np.random.default_rng(0)
        self.rows, self.columns = np.arange(n), self.random.permutation(n)
        self.costs = np.zeros((n, n), np.int16)

    def close(self, given: Given, cost: int) -> None:
        """A given closes squares: a queen, all the others in its row."""
        if given.kind == "blocked":
            self.costs[given.where] += cost
        elif given.kind == "queen":
            self.costs[given.where[0], self.rows != given.where[1]] += cost
        else:
            columns = (given.where[0] - self.rows) * (1 if given.kind == "sum" else -1)
            inside = (columns >= 0) & (columns < len(self.rows))
            self.costs[self.rows[inside], columns[inside]] += cost

    def step(self) -> bool:
        """Move a queen that breaks a rule, or say that none does."""
        rows, columns, n = self.rows, self.columns, len(self.rows)
        sums = np.bincount(rows + columns, minlength=2 * n)
        differences = np.bincount(rows - columns + n, minlength=2 * n)

        def cost(row: Integers, column: Integers) -> Integers:
            attacks: Integers = sums[row + column] + differences[row - column + n]
            return attacks + self.costs[row, column]

        now = cost(rows, columns) - 2
        if not now.any():
            return True
        row = self.random.choice(np.flatnonzero(now))
        change = cost(row, columns) + cost(rows, columns[row]) - now - now[row]
        other = np.argmin(change + 2 * self.random.random(n))
        columns[row], columns[other] = columns[other], columns[row]
        return False
