"""The root of a Sudoku's search: the empty grid's network, less what the clues rule out."""

from functools import cache

import numpy as np

from queenslab.problems import Sudoku
from queenslab_solvers.backtrack.compiling.jit import inlined, kernel
from queenslab_solvers.backtrack.network.links import Flags, Indices, linked, network_of
from queenslab_solvers.backtrack.search.subtree import Tree, whole_tree


@cache
def empty_groups(side: int) -> Indices:
    """Each literal's groups: its cell, and its digit in its box, column and row."""
    groups = network_of(Sudoku([[0] * side] * side).model()).groups
    return np.ascontiguousarray(groups[:, [0, 3, 2, 1]])


def grid_tree(puzzle: Sudoku, seed: int) -> Tree:
    side = len(puzzle.grid)
    return _fold(empty_groups(side), side, b"".join(map(bytes, puzzle.grid)), seed)


@kernel
def _fold(everywhere: Indices, side: int, clues: bytes, seed: int) -> Tree:
    is_open = np.empty(4 * len(clues), np.bool_)
    clash = _close_groups(everywhere, side, clues, is_open)
    groups, values = np.empty_like(everywhere), np.empty(len(everywhere), np.int64)
    count = variables = 0
    for cell in range(0 if clash else len(clues)):
        if is_open[cell]:
            variables += 1
            for digit in range(side):
                literal, is_live = cell * side + digit, True
                for column in range(4):
                    group = groups[count, column] = everywhere[literal, column]
                    is_live &= is_open[group]
                values[count] = digit + 1
                count += is_live
    # Clues that clash leave one variable with no value.
    is_open[0] |= clash
    sizes = np.zeros(len(is_open), np.uint32)
    for literal in range(count):
        for column in range(4):
            sizes[groups[literal, column]] += 1
    return whole_tree(linked(variables + clash, groups[:count], sizes, is_open), values, seed)


@inlined
def _close_groups(everywhere: Indices, side: int, clues: bytes, is_open: Flags) -> bool:
    """Close each clue's groups. Says whether two clues share one."""
    for group in range(len(is_open)):
        is_open[group] = True
    clash = False
    for cell in range(len(clues)):
        for column in range(4 if clues[cell] else 0):
            group = everywhere[cell * side + clues[cell] - 1, column]
            clash |= not is_open[group]
            is_open[group] = False
    return clash
