"""A plain compiled counter. It shares no code with the product, and knows only the rules.

A placement claims three things: a column and two diagonals, or a digit in three units.
"""

from math import isqrt

import numba
import numpy as np


def placements(instance):
    """For each row or cell, what each of its placements would claim. A given has only one."""
    n = instance.n
    if instance.problem == "sudoku":
        box = isqrt(n)
        row, column, digit = np.indices((n, n, n)).reshape(3, n * n, n)
        units = row, n + column, 2 * n + row // box * box + column // box
        clues = np.array(instance.grid).reshape(-1, 1)
        return np.stack([unit * n + digit for unit in units], 2), (clues == 0) | (
            clues == digit + 1
        )
    row, column = np.indices((n, n))
    allowed = np.ones((n, n), bool)
    for square in instance.blocked:
        allowed[square] = False
    for line in instance.excluded_sums:
        allowed &= row + column != line
    for line in instance.excluded_differences:
        allowed &= row - column != line
    for r, c in instance.queens:
        allowed[r] &= column[r] == c
    return np.stack([column, n + row + column, 4 * n + row - column], 2), allowed


def count_solutions(instance, most_nodes=10**18):
    """The count, or None if it would take more nodes; and the nodes that it took."""
    claims, allowed = placements(instance)
    starts = np.concatenate([[0], allowed.sum(axis=1).cumsum()])
    taken, done = np.zeros(claims.max() + 1, bool), np.zeros(len(allowed), bool)
    nodes = np.array([most_nodes])
    count = _count(claims[allowed], starts, taken, done, nodes)
    return count if nodes[0] > 0 else None, most_nodes - int(nodes[0])


@numba.njit("int64(int64[:, ::1], int64[::1], boolean[::1], boolean[::1], int64[::1])")
def _count(claims, starts, taken, done, nodes):
    nodes[0] -= 1
    tightest, fewest = -1, 1 << 30
    for variable in range(len(done)):
        if not done[variable] and fewest > 1:
            left = 0
            for at in range(starts[variable], starts[variable + 1]):
                left += not (taken[claims[at, 0]] | taken[claims[at, 1]] | taken[claims[at, 2]])
            if left < fewest:
                tightest, fewest = variable, left
    if tightest < 0:
        return 1
    total, done[tightest] = 0, True
    for at in range(starts[tightest], starts[tightest + 1]):
        a, b, c = claims[at, 0], claims[at, 1], claims[at, 2]
        if nodes[0] > 0 and not (taken[a] or taken[b] or taken[c]):
            taken[a] = taken[b] = taken[c] = True
            total += _count(claims, starts, taken, done, nodes)
            taken[a] = taken[b] = taken[c] = False
    done[tightest] = False
    return total
