"""Counting arguments: what whole weights on a node's open groups prove.

load  the weights of a literal's groups, added up

Let no load be below 0, nor the weight of any group that is not a line. A solution takes each
line's weight once and any other group's at most once, so its loads add up to the sum of all
weights at most. If that sum is below 0 there is no solution, and a literal whose load is above it
is in none. Whoever proposes the weights may be wrong: only this file, in whole numbers, decides.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.groups import Integers
from queenslab_solvers.backtrack.network.links import Network
from queenslab_solvers.backtrack.network.state import SETTLED, Reals, State

HEAVIEST = 1 << 24
"""The largest whole weight. It takes 2 ** 38 to overflow, and no network has as many links."""


class Argument(NamedTuple):
    refutes: bool
    struck: Integers
    """The literals that are in no solution."""
    weights: Integers
    """The whole weight of each open group."""


class Node:
    """The live literals and the open groups, numbered anew in the network's order."""

    def __init__(self, network: Network, state: State) -> None:
        is_open = (state.sizes > 0) & (state.sizes < SETTLED)
        is_open[-1] = False
        self.groups, self.literals = np.flatnonzero(is_open), np.flatnonzero(state.live)
        self.variables, self.lines = self.groups.searchsorted([network.variables, network.lines])
        self.columns: Integers = (is_open.cumsum() - is_open)[network.groups[self.literals].T]
        """Each row has one group of each literal. The padding follows the last group."""
        self.columns = np.ascontiguousarray(self.columns)
        self._firsts = self.columns[0].searchsorted(np.arange(self.variables))

    def loads(self, weights: NDArray[Any]) -> NDArray[Any]:
        loads: NDArray[Any] = np.append(weights, 0).take(self.columns).sum(axis=0)
        return loads

    def argument(self, proposal: Reals) -> Argument:
        """Round a weight for each open group, mend them so that they are valid, and conclude."""
        largest = np.abs(proposal).max()
        scaled = proposal / largest if 0 < largest < np.inf else np.zeros(len(proposal))
        weights = np.rint(scaled * HEAVIEST).astype(np.int64)
        weights[self.lines :].clip(0, out=weights[self.lines :])
        # Each variable gives up as much weight as its least loaded literal allows.
        loads = self.loads(weights)
        least = np.minimum.reduceat(loads, self._firsts)
        weights[: self.variables] -= least
        loads, total = loads - least[self.columns[0]], weights.sum()
        return Argument(bool(total < 0), self.literals[loads > total], weights)
