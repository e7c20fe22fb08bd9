"""The model's literals and groups, linked in both directions.

literal  one value of one variable: for queens, a free square
group    literals of which at most one is true: a row, a column, a diagonal
line     a group of which exactly one is true: a row, a column, but not a diagonal

This is `Model.groups` again, by counting instead of sorting and in half the memory: on most
instances building it costs more than the search.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from queenslab.model import Integers, Model

Indices = NDArray[np.uint32]


class Network(NamedTuple):
    """The variables' groups come first, then the other lines, then the rest."""

    variables: int
    lines: int
    group_starts: Indices
    literals: Indices
    literal_starts: Indices
    groups: Indices


@njit(inline="always")
def literals_in(network: Network, group: int) -> Indices:
    return network.literals[network.group_starts[group] : network.group_starts[group + 1]]


@njit(inline="always")
def groups_of(network: Network, literal: int) -> Indices:
    return network.groups[network.literal_starts[literal] : network.literal_starts[literal + 1]]


def network_of(model: Model) -> Network:
    groups = model.groups
    order = np.argsort(~groups.exact, kind="stable")
    sizes = np.diff(groups.starts)
    rank = np.argsort(order)
    owner = np.repeat(rank, sizes)
    by_group = np.argsort(owner, kind="stable")
    by_literal = np.argsort(groups.literals, kind="stable")

    def starts(sizes: Integers) -> Indices:
        return np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)

    return Network(
        len(model.variables),
        int(groups.exact.sum()),
        starts(sizes[order]),
        groups.literals[by_group].astype(np.uint32),
        starts(np.bincount(groups.literals)),
        owner[by_literal].astype(np.uint32),
    )
