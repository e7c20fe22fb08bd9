"""Min-conflicts for queens. The free rows always hold the free columns, so a repair is a swap.

Free row i is `rows[i]`, and has its queen in `columns[i]`. `lines` counts the queens on each sum
and then on each difference; a given queen or an exclusion counts as one that never moves. Of the
queens in any conflict, at least one is among the first `waiting` of `suspects`.
"""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab import Queens, Task
from queenslab.core.groups import Integers
from queenslab_solvers.backtrack.compiling.jit import inlined, kernel

Small = NDArray[np.int32]

FIRST_TRIES = 60
"""Columns that a row tries at the start, before it settles for a conflict."""
SLICE = 200_000
"""Squares and swaps that are tried between two looks at the clock."""
PLACED, NEXT, WAITING, STEPS, RANDOM, UNSWEPT = range(6)


class State(NamedTuple):
    n: int
    rows: Small
    columns: Small
    lines: NDArray[np.int16]
    taken: NDArray[np.uint8]
    """While the first places are given, a bit for each line in use. Those fit in the cache."""
    blocks: Integers
    """Each blocked square as row × n + column, in ascending order."""
    suspects: Small
    suspected: NDArray[np.bool_]
    numbers: Integers


class QueensRepairs:
    def __init__(self, task: Task, noise: float) -> None:
        board = task.instance
        assert isinstance(board, Queens)
        n, (given_rows, given_columns) = board.n, _squares(board.queens)
        self.noise = noise
        self.answer = np.full(n, -1, np.int32)
        self.answer[given_rows] = given_columns
        rows = np.flatnonzero(self.answer < 0).astype(np.int32)
        columns = np.flatnonzero(np.bincount(given_columns, minlength=n) == 0).astype(np.int32)
        closed = (
            given_rows + given_columns,
            given_rows - given_columns + 3 * n,
            np.array(board.excluded_sums, np.int64),
            np.array(board.excluded_differences, np.int64) + 3 * n,
        )
        lines = np.zeros(4 * n, np.int16)  # Half the cache misses, and no line gets near the limit.
        for some in closed:
            lines[some] = 1
        blocks = np.dot([n, 1], _squares(board.blocked))
        self.patience = 100_000 + len(rows)
        self.hopeless = bool(
            not len(rows) == len(columns) == n - len(given_rows)
            or np.count_nonzero(lines) < sum(map(len, closed))
            or np.isin(given_rows * n + given_columns, blocks).any()
        )
        numbers = np.zeros(6, np.int64)
        numbers[RANDOM] = np.random.default_rng(task.seed).integers(2**63)
        taken = np.packbits(lines, bitorder="little")
        suspects, suspected = np.empty_like(rows), np.zeros(len(rows), np.bool_)
        self.state = State(n, rows, columns, lines, taken, blocks, suspects, suspected, numbers)

    @property
    def steps(self) -> int:
        return int(self.state.numbers[STEPS])

    def advance(self, budget: int) -> bool:
        """Work for one slice, and say whether all is well."""
        return _advance(self.state, budget, self.noise)

    def solution(self) -> list[int]:
        self.answer[self.state.rows] = self.state.columns
        solution: list[int] = self.answer.tolist()
        return solution


def _squares(squares: Any) -> Integers:
    return np.fromiter(chain.from_iterable(squares), np.int64, 2 * len(squares)).reshape(-1, 2).T


@kernel
def _advance(state: State, budget: int, noise: float) -> bool:
    numbers, size, work = state.numbers, len(state.rows), 0
    if numbers[PLACED] == 0:
        for queen in range(size):
            other = _below(state, queen + 1)
            state.columns[queen], state.columns[other] = state.columns[other], state.columns[queen]
    while numbers[PLACED] < size and work < SLICE:
        work += _place(state, numbers[PLACED])
        numbers[PLACED] += 1
        if numbers[PLACED] == size:
            for queen in range(size):
                _count(state, queen, 1)
            for queen in range(size):
                _suspect(state, queen)
    while numbers[WAITING] and work < SLICE:
        pick = _below(state, numbers[WAITING])
        queen = int(np.int64(state.suspects[pick]))
        if not _in_conflict(state, queen):
            numbers[WAITING] -= 1
            state.suspects[pick], state.suspected[queen] = state.suspects[numbers[WAITING]], False
            continue
        if numbers[STEPS] >= budget:
            break
        tried = _repair(state, queen, noise)
        numbers[STEPS] += 1
        numbers[UNSWEPT] += tried
        work += tried
        if numbers[UNSWEPT] >= size:  # The attacked deserve a turn too, where that costs little.
            numbers[UNSWEPT] = 0
            for other in range(size):
                _suspect(state, other)
    return bool(numbers[PLACED] == size and numbers[WAITING] == 0)


@inlined
def _place(state: State, queen: int) -> int:
    """Give the next row one of the columns that are left, a safe one if a few tries find it.

    Those are in random order, and are tried in rotation so that the memory is read in order.
    """
    columns, other, row = state.columns, state.numbers[NEXT], np.int64(state.rows[queen])
    tries, safe = 0, False
    while tries < FIRST_TRIES and not safe:
        other = other + 1 if queen <= other + 1 < len(columns) else queen
        tries, column = tries + 1, columns[other]
        taken = _taken(state, row + column) | _taken(state, row - column + 3 * state.n)
        safe = not taken and not _blocked(state, row, column)
    state.numbers[NEXT] = other
    columns[queen], columns[other] = columns[other], columns[queen]
    for line in row + columns[queen], row - columns[queen] + 3 * state.n:
        state.taken[line >> 3] |= 1 << (line & 7)
    return tries


@inlined
def _taken(state: State, line: int) -> int:
    return int(state.taken[line >> 3] >> (line & 7) & 1)


@inlined
def _repair(state: State, queen: int, noise: float) -> int:
    """Swap with the first queen with whom that lessens the conflicts, or else with the best."""
    size = len(state.rows)
    best = other = _below(state, size)
    tries, least, ties = 1, 2**62, 0
    if _below(state, 2**30) >= noise * 2**30:
        while tries <= size and least >= 0:
            if other != queen:
                change = _swap(state, queen, other)
                _swap(state, queen, other)
                ties = 1 if change < least else ties + (change == least)
                if change <= least and _below(state, ties) == 0:
                    best, least = other, change
            other, tries = (other + 1) % size, tries + 1
    if best != queen:
        _swap(state, queen, best)
        _suspect(state, best)
    return tries


@inlined
def _swap(state: State, queen: int, other: int) -> int:
    """Exchange their columns, and return by how many the conflicts have grown."""
    change = 0
    for one in queen, other:
        _count(state, one, -1)
        change -= _attacks(state, one)
    state.columns[queen], state.columns[other] = state.columns[other], state.columns[queen]
    for one in queen, other:
        change += _attacks(state, one)
        _count(state, one, 1)
    return change


@inlined
def _attacks(state: State, queen: int) -> int:
    """How many are counted on its two lines, and one more on a blocked square."""
    row, column = np.int64(state.rows[queen]), np.int64(state.columns[queen])
    attacks = state.lines[row + column] + state.lines[row - column + 3 * state.n]
    return int(attacks + _blocked(state, row, column))


@inlined
def _blocked(state: State, row: Any, column: Any) -> bool:
    square, low, high = row * state.n + column, 0, len(state.blocks)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if state.blocks[middle] < square else (low, middle)
    return bool(low < len(state.blocks) and state.blocks[low] == square)


@inlined
def _in_conflict(state: State, queen: int) -> bool:
    return _attacks(state, queen) > 2


@inlined
def _count(state: State, queen: int, change: int) -> None:
    row, column = np.int64(state.rows[queen]), np.int64(state.columns[queen])
    state.lines[row + column] += change
    state.lines[row - column + 3 * state.n] += change


@inlined
def _suspect(state: State, queen: int) -> None:
    if not state.suspected[queen] and _in_conflict(state, queen):
        state.suspected[queen], state.suspects[state.numbers[WAITING]] = True, queen
        state.numbers[WAITING] += 1


@inlined
def _below(state: State, bound: int) -> int:
    """The high half of Knuth's 64-bit congruential generator, scaled to the bound."""
    state.numbers[RANDOM] = state.numbers[RANDOM] * 6364136223846793005 + 1442695040888963407
    return int(((state.numbers[RANDOM] >> 32 & 0xFFFFFFFF) * bound) >> 32)
