"""Whole weights that refute the linear relaxation of some groups.

load   the weights of the groups that hold a literal, added up
layer  groups in a row that share no literal, such as a board's columns

Weights refute if only exact groups have positive ones, no load is above 0, and their sum is.
A linear programme proposes them. They are rounded, and then tested in whole numbers alone.
"""

import time
from collections.abc import Iterator
from itertools import combinations, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.sparse import csr_array, hstack, vstack

from queenslab.core.groups import Integers

Reals = NDArray[np.float64]

SCALES = (*range(1, 25), *(int(24 * 1.25**step) for step in range(1, 64)))
"""What the heaviest group may weigh. The last is under 2**25, so no sum overflows."""
NOISE = 1e-7
"""HiGHS's tolerance."""
SOLVED, INFEASIBLE = 0, 2
REWEIGHTINGS = 1
MOST_LAYERS = 5
"""Each pair and each triple of them costs a programme. Queens and Sudoku have four."""


def refuting_weights(
    starts: NDArray[Any],
    literals: NDArray[Any],
    exact: NDArray[Any],
    seconds: float,
    plain: bool = True,
) -> Integers | None:
    """A weight for each group, or None if none were found in time.

    The arrays are as in `Groups`: the variables' domains come first. With `plain`, a few more
    programmes look for the smallest weights, and then for the fewest groups.
    """
    relaxation = _Relaxation(starts, literals, exact, time.monotonic() + seconds)
    if (empty := np.flatnonzero(relaxation.exact & (relaxation.sizes == 0))).size:
        return np.bincount(empty[:1], minlength=len(exact)).astype(np.int64)
    if not len(literals):
        return None
    found = (x for x in map(relaxation.rounded, relaxation.proposals()) if x is not None)
    if not plain:
        return next(found, None)
    widest = list(islice(found, 1))  # It is the least plain, so it loses a tie.
    return min([*found, *widest], key=lambda x: (np.abs(x).max(), np.abs(x).sum()), default=None)


class _Relaxation:
    def __init__(
        self, starts: NDArray[Any], literals: NDArray[Any], exact: NDArray[Any], deadline: float
    ) -> None:
        self.starts, self.exact = starts.astype(np.int64), exact.astype(np.bool_)
        self.sizes, self.deadline = np.diff(self.starts), deadline
        self.literals = literals.astype(np.int64)
        members = np.ones(len(literals), np.int64), self.literals, self.starts
        width = int(literals.max(initial=0)) + 1
        self.loads: Any = csr_array(members, shape=(len(exact), width)).T.tocsr()
        self.variables = int(self.starts.searchsorted(width))

    def proposals(self) -> Iterator[Reals]:
        """Each is scaled so that the heaviest group weighs 1."""
        if (widest := self._widest()) is None:
            return
        yield widest
        costs, layers = np.ones(len(self.exact)), self._layers()[:MOST_LAYERS]

        def within(count: int) -> list[Reals]:
            parts = map(np.concatenate, combinations(layers, count))
            return [x for part in parts if (x := self._lightest(costs, part)) is not None]

        # Two layers make a matching problem, which needs no weight above 1 (Hall's theorem).
        if matchings := within(2):
            yield from matchings
            return
        yield from within(3)
        for _ in range(1 + REWEIGHTINGS):
            if (lightest := self._lightest(costs, np.arange(len(costs)))) is None:
                return
            yield lightest
            # Charging more for the light groups drives them out (Candès, Wakin and Boyd).
            costs = 1 / (np.abs(lightest) + 0.1)

    def _layers(self) -> list[Integers]:
        firsts = [0]
        seen: set[int] = set()
        for group, (start, end) in enumerate(pairwise(self.starts)):
            if not seen.isdisjoint(literals := self.literals[start:end].tolist()):
                firsts.append(group)
                seen.clear()
            seen.update(literals)
        return [np.arange(a, b) for a, b in pairwise([*firsts, len(self.exact)])]

    def _widest(self) -> Reals | None:
        """The greatest sum of weights between -1 and 1. Its margin best survives rounding."""
        bounds = np.column_stack([np.full(len(self.exact), -1), self.exact])
        zeros = np.zeros(self.loads.shape[0])
        found = self._solve(-np.ones(len(self.exact)), self.loads, zeros, bounds)
        return found if found is not None and found.sum() > NOISE else None

    def _lightest(self, costs: Reals, groups: Integers) -> Reals | None:
        """The cheapest weights on these groups with a sum of 1.

        Each is a positive part less a negative one.
        """
        exact = groups[self.exact[groups]]
        rows = vstack([self.loads, csr_array(-np.ones((1, len(costs))))]).tocsr()
        most = np.append(np.zeros(self.loads.shape[0]), -1)
        parts = hstack([-rows[:, groups], rows[:, exact]])
        found = self._solve(np.concatenate([costs[groups], costs[exact]]), parts, most, (0, None))
        if found is None:
            return None
        weights = np.zeros(len(costs))
        weights[groups] -= found[: len(groups)]
        weights[exact] += found[len(groups) :]
        scaled: Reals = weights / np.abs(weights).max()
        return scaled

    def _solve(self, costs: Reals, rows: Any, most: Reals, bounds: Any) -> Reals | None:
        # The interior-point method is the quicker, but now and then meets numerical trouble.
        for method in "highs-ipm", "highs-ds":
            if (left := self.deadline - time.monotonic()) <= 0:
                break
            options: Any = {"time_limit": left}
            result = linprog(costs, rows, most, bounds=bounds, method=method, options=options)
            if result.status == SOLVED:
                return np.asarray(result.x, np.float64)
            if result.status == INFEASIBLE:
                break
        return None

    def rounded(self, proposal: Reals) -> Integers | None:
        """The smallest multiple that still refutes once it is rounded."""
        for scale in SCALES:
            weights = np.rint(proposal * scale).astype(np.int64)
            weights[~self.exact & (weights > 0)] = 0
            if not self._refutes(weights):
                # Each variable weighs as much as its most loaded literal leaves room for.
                firsts = self.starts[: self.variables]
                weights[: self.variables] -= np.maximum.reduceat(self.loads @ weights, firsts)
            if self._refutes(weights):
                return weights // int(np.gcd.reduce(weights))
        return None

    def _refutes(self, weights: Integers) -> bool:
        signs = (self.exact | (weights <= 0)).all()
        return bool(signs and weights.sum() > 0 and (self.loads @ weights).max() <= 0)
