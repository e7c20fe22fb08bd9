"""Cutting a board into parts: to count only one of each kind, and to share them among threads.

A board is a table of its open squares, and a square is numbered row * n + column.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.groups import Integers
from queenslab.problems.shared.symmetry import VIEWS, View
from queenslab_solvers.backtrack.row_counter.blocks import Masks

Board = NDArray[np.bool_]

FEWEST_ROWS = 6
"""The fewest free rows for using symmetry: it may fill four, and a part must keep two."""


class Parts(NamedTuple):
    """For each part: its open columns by row, its free rows, and how many parts it stands for."""

    masks: Masks
    free: NDArray[np.bool_]
    weights: Integers
    placements: int
    """The queens placed to make them all."""


def row_masks(board: Board) -> Integers:
    return np.asarray(board @ (1 << np.arange(len(board))), np.int64)


def expected_placements(board: Board) -> float:
    """A rough size of the row-by-row tree, as if diagonals clashed independently."""
    rows = np.flatnonzero(board.any(axis=1))
    masks = row_masks(board)[rows]
    sizes = np.bitwise_count(masks).astype(float)
    above, gaps = masks[:, None], abs(rows[:, None] - rows)
    clashes = np.bitwise_count(masks & above << gaps) + np.bitwise_count(masks & above >> gaps)
    off_diagonals = (1 - np.triu(clashes / np.outer(sizes, sizes), 1)).prod(axis=0)
    off_columns = 1 - np.arange(len(rows)) / len(rows)
    return float(np.cumprod(sizes * off_diagonals * off_columns).sum())


def best_way_up(board: Board) -> Board:
    """The board with that side on top from which the tree is smallest: often by half or more."""
    return min(board, board[::-1], board.T, board.T[::-1], key=expected_placements)


def split(board: Board, symmetry: bool, wanted: float) -> Parts:
    """Cut the board into at least as many parts as wanted, if it has that many."""
    views = [view for view in VIEWS.values() if symmetry and (_seen(view, board) == board).all()]
    masks = row_masks(board).astype(np.uint32)[None]
    parts = Parts(masks, masks != 0, np.ones(1, np.int64), 0)
    if views:
        parts = _one_of_each_kind(parts, board, views)
    while 0 < len(parts.masks) < wanted and parts.free.sum(axis=1).min() > 2:
        parts = _with_top_row_filled(parts)
    return parts


def _seen(view: View, table: NDArray[Any]) -> NDArray[Any]:
    turned = table.T if view.transpose else table
    return turned[:: -1 if view.reverse_rows else 1, :: -1 if view.reverse_columns else 1]


def _one_of_each_kind(whole: Parts, board: Board, views: list[View]) -> Parts:
    """Fill a middle row and the lines that the board's symmetries carry it to.

    The symmetries permute these fillings, and fillings of one kind have equally many solutions.
    The middle makes half the tree that the rim does, as its queens attack the most squares.
    """
    n = len(board)
    numbers = np.arange(n * n).reshape(n, n)
    images = [numbers, *(_seen(view, numbers) for view in views)]
    free_rows = np.flatnonzero(whole.free)
    # Just above the axis: a row on it would not move when mirrored top to bottom.
    middle = free_rows[len(free_rows) // 2 - 1]
    fillings = np.empty((1, 0), np.int64)
    for line in sorted({tuple(np.sort(image[middle, board[middle]])) for image in images}):
        fillings = _with_line_filled(fillings, np.array(line), n)

    digits = (n * n) ** np.arange(fillings.shape[1])
    kinds = np.min([np.sort(image.ravel()[fillings]) @ digits for image in images], axis=0)
    _, firsts, weights = np.unique(kinds, return_index=True, return_counts=True)
    queens = fillings[firsts]
    filled = (queens[:, :, None] // n == np.arange(n)).any(axis=1)
    masks = whole.masks & ~np.bitwise_or.reduce(_attacks(n)[queens], axis=1)
    return _alive(masks, whole.free & ~filled, weights, int(filled.sum()))


def _with_line_filled(fillings: Integers, line: Integers, n: int) -> Integers:
    """Every way to add a square of the line. A queen that is on it already is listed again."""
    rows, columns = np.divmod(fillings[:, None, :], n)
    down, across = abs(rows - line[:, None] // n), abs(columns - line[:, None] % n)
    attacked = ((down == 0) | (across == 0) | (down == across)) & (down + across > 0)
    old, new = np.nonzero(~attacked.any(axis=2))
    return np.column_stack([fillings[old], line[new]])


def _with_top_row_filled(parts: Parts) -> Parts:
    n = parts.masks.shape[1]
    tops = parts.free.argmax(axis=1)
    old, columns = np.nonzero(parts.masks[np.arange(len(tops)), tops, None] >> np.arange(n) & 1)
    rows = tops[old]
    masks = parts.masks[old] & ~_attacks(n)[rows * n + columns]
    free = parts.free[old] & (np.arange(n) != rows[:, None])
    return _alive(masks, free, parts.weights[old], parts.placements + len(old))


def _alive(masks: Masks, free: NDArray[np.bool_], weights: Integers, placements: int) -> Parts:
    """Drop the parts with a closed row, which the counter would take for a filled one."""
    alive = ((masks != 0) == free).all(axis=1)
    return Parts(masks[alive], free[alive], weights[alive], placements)


@cache
def _attacks(n: int) -> Masks:
    """For each square and row, the columns that a queen there rules out."""
    rows, columns = np.divmod(np.arange(n * n)[:, None], n)
    gaps, queen = abs(rows - np.arange(n)), 1 << columns
    return np.where(gaps, queen | queen << gaps | queen >> gaps, -1).astype(np.uint32)
