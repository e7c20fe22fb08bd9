"""A short cut for queens: the same model as `Queens.model`, from compiled code.

On an easy board the few dozen NumPy calls of the shared builder outweigh the whole search.
"""

from itertools import chain
from typing import Any

import numpy as np

from queenslab.core.model import Integers, Model
from queenslab.problems import Queens
from queenslab_solvers.backtrack.jit import CHECKED, inlined, kernel
from queenslab_solvers.backtrack.network import Indices

# The rows of `closed`, which marks the lines that take no further queen. A row's mark is its
# queen's column + 1.
ROWS, COLUMNS, SUMS, DIFFERENCES = range(4)


def board_model(board: Queens) -> tuple[Model, bool]:
    """The model, and whether its squares are balanced enough that it might be symmetric."""
    board.require_small_model()
    queens, blocked = board.queens, board.blocked
    sums, differences = board.excluded_sums, board.excluded_differences
    numbers = chain(chain.from_iterable(queens), chain.from_iterable(blocked), sums, differences)
    sizes = 2 * len(queens), 2 * len(blocked), len(sums), len(differences)
    clash, balanced, *arrays = _fold(
        board.n, np.fromiter(numbers, np.int64, sum(sizes)), *sizes[:3]
    )
    return (Model.unsolvable(), False) if clash else (Model(*arrays), balanced)


def board_solution(board: Queens, model: Model, values: list[int]) -> list[int]:
    columns = [0] * board.n
    for row, column in chain(board.queens, zip(model.variables.tolist(), values, strict=True)):
        columns[row] = column
    return columns


@kernel
def _fold(n: int, numbers: Integers, queens: int, blocked: int, sums: int) -> tuple[Any, ...]:
    """`numbers` holds so many for the queens, the blocked squares and the sums, then the rest."""
    closed = np.empty((4, 2 * n), np.uint32)
    blocks, lines = numbers[queens : queens + blocked], numbers[queens + blocked :]
    clash = _close_lines(n, numbers[:queens], blocks, lines[:sums], lines[sums:], closed)
    free = 0 if clash else n - queens // 2
    rows, columns = np.empty(free, np.int64), np.empty(free, np.int64)
    _list_open(closed, ROWS, rows)
    _list_open(closed, COLUMNS, columns)
    starts, values = np.empty(free + 1, np.int64), np.empty(free * free + 1, np.int64)
    balanced = _list_squares(n, rows, columns, blocks, closed, starts, values)
    if CHECKED:
        assert clash or np.count_nonzero(closed[ROWS]) == n - free, "each queen closes one row"
        assert free == 0 or max(rows[-1], columns[-1]) < n, "the free lines are on the board"
    scopes = np.empty(4, np.int64)
    members, offsets = np.empty(3 * free, np.int64), np.empty(3 * free, np.int64)
    for constraint in range(4):
        scopes[constraint] = constraint * free
    for variable in range(free):
        members[variable] = members[free + variable] = members[2 * free + variable] = variable
        offsets[variable] = 0
        offsets[free + variable], offsets[2 * free + variable] = rows[variable], -rows[variable]
    return clash, balanced, rows, starts, values[: starts[free]], scopes, members, offsets


@inlined
def _close_lines(
    n: int,
    queens: Integers,
    blocks: Integers,
    sums: Integers,
    differences: Integers,
    closed: Indices,
) -> bool:
    """Close the excluded diagonals and the queens' lines. Says whether the givens clash."""
    for family in range(4):
        for line in range(2 * n):
            closed[family, line] = 0
    for line in sums:
        closed[SUMS, line] = 1
    for line in differences:
        closed[DIFFERENCES, line + n] = 1
    for at in range(0, len(queens), 2):
        row, column = queens[at], queens[at + 1]
        if closed[ROWS, row] | closed[COLUMNS, column] | _attacked(n, row, column, closed):
            return True
        closed[ROWS, row] = 1 + column
        closed[COLUMNS, column] = closed[SUMS, row + column] = 1
        closed[DIFFERENCES, row - column + n] = 1
    on_block = False
    for at in range(0, len(blocks), 2):
        on_block |= closed[ROWS, blocks[at]] == 1 + blocks[at + 1]
    return on_block


@inlined
def _attacked(n: int, row: int, column: int, closed: Indices) -> Any:
    return closed[SUMS, np.uint64(row + column)] | closed[DIFFERENCES, np.uint64(row - column + n)]


@inlined
def _list_open(closed: Indices, family: int, lines: Integers) -> None:
    line = 0
    for index in range(len(lines)):
        while closed[family, line]:
            line += 1
        lines[index] = line
        line += 1


@inlined
def _list_squares(
    n: int,
    rows: Integers,
    columns: Integers,
    blocks: Integers,
    closed: Indices,
    starts: Integers,
    values: Integers,
) -> bool:
    """List each row's open squares, and say whether their centre of mass lies on an axis.

    If it does not, no turn or mirroring maps them on to themselves.
    """
    count, block, down, across = 0, 0, 0, 0
    for variable in range(len(rows)):
        row, starts[variable] = rows[variable], count
        for column in columns:
            # The blocked squares are sorted, so one walk passes them all.
            while block < len(blocks) and blocks[block] * n + blocks[block + 1] < row * n + column:
                block += 2
            blocked = block < len(blocks) and blocks[block] == row and blocks[block + 1] == column
            is_open = (_attacked(n, row, column, closed) == 0) & (not blocked)
            values[count] = column
            count += is_open
            down += is_open * (2 * row + 1 - n)
            across += is_open * (2 * column + 1 - n)
    starts[len(rows)] = count
    return count > 0 and (down == 0 or across == 0 or abs(down) == abs(across))
