"""Counting row by row, a block of positions at a time, with no branch to mispredict.

part      a board to count: for each row a mask of its open columns, or 0 where a queen stands
position  a part with queens in its first free rows, as the next free row sees it: four words for
          the columns taken, the two kinds of diagonal taken, and the columns yet to try there
level     a stack of the positions with equally many queens; each of the four words has its plane

Expanding a position places its lowest untried queen. The child goes to the next level if it has
a column to try, and the position returns to its own if it has another.
"""

import numpy as np
from numpy.typing import NDArray

from queenslab.core.groups import Integers
from queenslab_solvers.backtrack.compiling.bits import popcount
from queenslab_solvers.backtrack.compiling.jit import CHECKED, inlined, kernel
from queenslab_solvers.backtrack.compiling.pacing import GoOn
from queenslab_solvers.backtrack.compiling.vectors import store
from queenslab_solvers.backtrack.row_counter.lanes import (
    LANES,
    Lanes,
    load,
    nonzero,
    spread,
    store_chosen,
)

Masks = NDArray[np.uint32]

WIDEST = 32
"""The columns that fit in a lane."""

_BLOCK = 256
_SLICE = 4_000_000
_UNSTARTED = -1
# A level is filled only while it holds less than a block, and a store may run past its end.
_PLANE = 2 * _BLOCK + 2 * LANES
_COLUMNS, _DIFFERENCES, _SUMS, _UNTRIED, _LEVEL = range(0, 5 * _PLANE, _PLANE)


class BlockCounter:
    """One thread's memory and totals. The totals are Python integers, so they cannot overflow."""

    def __init__(self) -> None:
        self.count = self.placements = 0
        self._positions = np.empty(WIDEST * _LEVEL, np.uint32)
        self._sizes, self._rows = np.zeros((2, WIDEST), np.int64)

    def add(self, parts: Masks, weights: Integers, go_on: GoOn) -> bool:
        """Count parts of two free rows or more, each `weights` times. False if stopped early."""
        part, depth = 0, _UNSTARTED
        while part < len(parts) and go_on():
            part, depth, count, placements = _advance(
                parts, weights, self._positions, self._sizes, self._rows, part, depth, _SLICE
            )
            self.count += count
            self.placements += placements
        return part == len(parts)


@inlined
def _push(
    positions: Masks,
    end: int,
    chosen: int,
    columns: Lanes,
    differences: Lanes,
    sums: Lanes,
    untried: Lanes,
) -> int:
    store_chosen(positions, end + _COLUMNS, columns, chosen)
    store_chosen(positions, end + _DIFFERENCES, differences, chosen)
    store_chosen(positions, end + _SUMS, sums, chosen)
    store_chosen(positions, end + _UNTRIED, untried, chosen)
    return end + int(popcount(chosen))


@inlined
def _expand(
    positions: Masks,
    start: int,
    end: int,
    children_end: int,
    board: Masks,
    row: int,
    below: int,
    beyond: int,
) -> tuple[int, int]:
    """Expand the positions from `start` to `end`, in `row`. Returns the two levels' new ends.

    A child is dropped at once unless both `below` and `beyond`, the next free rows, have room.
    """
    open_below, open_beyond = spread(board[below]), spread(board[beyond])
    gap, further = spread(below - row), spread(beyond - below)
    # The lanes past the end have nothing to try and no room, so they leave no trace.
    store(positions, end + _COLUMNS, spread(-1))
    store(positions, end + _UNTRIED, spread(0))
    kept_end = start
    for at in range(start, end, LANES):
        columns, untried = load(positions, at + _COLUMNS), load(positions, at + _UNTRIED)
        differences, sums = load(positions, at + _DIFFERENCES), load(positions, at + _SUMS)
        others = untried & (untried - spread(1))
        kept_end = _push(positions, kept_end, nonzero(others), columns, differences, sums, others)

        queen = untried ^ others
        columns, differences, sums = (
            columns | queen,
            (differences | queen) << gap,
            (sums | queen) >> gap,
        )
        untried = _without(open_below, columns | differences | sums)
        room = _without(open_beyond, columns | differences << further | sums >> further)
        alive = nonzero(untried) & nonzero(room)
        children_end = _push(positions, children_end, alive, columns, differences, sums, untried)
    return kept_end, children_end


@inlined
def _without(squares: Lanes, attacked: Lanes) -> Lanes:
    return squares ^ (squares & attacked)


@inlined
def _list_free_rows(board: Masks, rows: Integers) -> int:
    free = 0
    for row in range(len(board)):
        if board[row]:
            rows[free] = row
            free += 1
    return free


@inlined
def _next_depth(sizes: Integers, last: int) -> int:
    """The deepest level with a whole block, or else the highest with anything, if there is one.

    Every level counts: less than a block may be waiting far below the one just expanded.
    """
    highest = _UNSTARTED
    for level in range(last - 1, -1, -1):
        if sizes[level] >= _BLOCK:
            return level
        if sizes[level]:
            highest = level
    return highest


@inlined
def _check_block(positions: Masks, sizes: Integers, depth: int, last: int) -> None:
    assert 0 <= depth < last, "a position has a free row below it"
    assert 0 < sizes[depth] < 2 * _BLOCK, "a level fits its plane"
    assert sizes[depth + 1] < _BLOCK, "a level is filled only while it holds less than a block"
    for at in range(depth * _LEVEL, depth * _LEVEL + sizes[depth]):
        columns, untried = positions[at + _COLUMNS], positions[at + _UNTRIED]
        taken = columns | positions[at + _DIFFERENCES] | positions[at + _SUMS]
        assert popcount(columns) == depth, "a position has as many queens as its level is deep"
        assert untried != 0, "a position has a column to try"
        assert not untried & taken, "a column to try is safe"


@kernel
def _advance(
    parts: Masks,
    weights: Integers,
    positions: Masks,
    sizes: Integers,
    rows: Integers,
    part: int,
    depth: int,
    work: int,
) -> tuple[int, int, int, int]:
    """Count on for one slice. Returns the part and depth reached, solutions and placements."""
    count = placements = 0
    while part < len(parts) and placements < work:
        board = parts[part]
        last = _list_free_rows(board, rows) - 1
        if depth == _UNSTARTED:
            positions[_COLUMNS] = positions[_DIFFERENCES] = positions[_SUMS] = 0
            positions[_UNTRIED] = board[rows[0]]
            sizes[0], depth = 1, 0
        while depth != _UNSTARTED and placements < work:
            level, next_level = depth * _LEVEL, (depth + 1) * _LEVEL
            end, block = level + sizes[depth], min(sizes[depth], _BLOCK)
            if CHECKED:
                _check_block(positions, sizes, depth, last)
            end, children_end = _expand(
                positions,
                end - block,
                end,
                next_level + sizes[depth + 1],
                board,
                rows[depth],
                rows[depth + 1],
                rows[min(depth + 2, last)],
            )
            sizes[depth], sizes[depth + 1] = end - level, children_end - next_level
            # The last row has one column left, so each position there is a solution.
            count += sizes[last] * weights[part]
            placements += block + sizes[last]
            sizes[last] = 0
            depth = _next_depth(sizes, last)
        if depth == _UNSTARTED:
            if CHECKED:
                assert not sizes.any(), "a finished part leaves nothing behind"
            part += 1
    return part, depth, count, placements
