"""Weights for a node's groups from its linear relaxation, by Newton's method on the dual.

A literal's share of a fractional solution is a falling function of its load, and so is that of a
group's staying empty. Each step moves the weights so that every group's shares come nearer to 1.
If there is no such solution the weights run away, in a direction that proves it. A library's
simplex would take ten times as long, and end on a vertex, which strikes out fewer literals.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dposv

from queenslab.core.groups import Integers
from queenslab_solvers.backtrack.arguments.weights import Node
from queenslab_solvers.backtrack.compiling.jit import kernel
from queenslab_solvers.backtrack.network.state import Reals

MOST_GROUPS, MOST_PRODUCTS = 2500, 30_000_000
"""The size of the largest relaxation. With more, a step takes over a third of a second."""
MOST_STEPS = 50
RIDGE = 1e-10
"""The share added to the diagonal. Without it the equations are singular."""
LENGTHS = 2.0 ** np.arange(-3, 5)
"""The multiples of a step among which the best is taken."""
FAR = 100
"""A load so many times the sum of all weights has run away, and others will have done so too."""
LARGEST_RISE, SETTLED_GAIN = 4, 0.05
"""The most that a step may raise a share's logarithm, and the entropy gain that ends the steps."""
PULL = 1e-5
"""How hard each weight is pulled towards 0. It keeps them finite where a share has to be 0."""


def step_work(groups: int, literals: int, width: int) -> float:
    """The estimated work of one Newton step. Infinite for a node that is too large."""
    if groups > MOST_GROUPS or literals * width**2 > MOST_PRODUCTS:
        return np.inf
    return 25_000 + literals * (width**2 / 2 + 8) + groups**2 / 2 + groups**3 / 400


def to_the_centre(node: Node) -> Iterator[Reals]:
    """Yield the weights after each step towards the centre, where a share is 1 / load.

    A literal that is in no fractional solution gets a load that doubles with each step or faster.
    """
    weights = np.full(len(node.groups), len(node.literals) / len(node.groups))
    for _ in range(MOST_STEPS):
        loads = _loads(node, weights)
        if loads.max() > FAR * weights.sum():
            return
        step = _step(node, 1 / loads, 1 / loads**2, weights, 0.0)
        growth = _loads(node, step) / loads
        # No load may reach 0.
        lengths = np.minimum(LENGTHS, 0.95 / max(-growth.min(), 1e-9))
        gains = np.log1p(np.outer(lengths, growth)).sum(axis=1) - lengths * step.sum()
        weights = weights + lengths[gains.argmax()] * step
        yield weights
        if not np.abs(growth).max() > 0.3:
            return


def to_most_entropy(node: Node, weights: Reals) -> Iterator[Reals]:
    """Yield the weights after each step, where a share is exp(-load): a literal's chance."""
    for _ in range(MOST_STEPS):
        loads = _loads(node, weights)
        shares = share_of(loads)
        step = _step(node, shares, shares, weights, PULL)
        change = _loads(node, step)
        rise = np.maximum(-change - loads.clip(0), -change / LARGEST_RISE).max()
        lengths = LENGTHS * LARGEST_RISE / max(rise, LARGEST_RISE)
        gains = shares.sum() - share_of(loads + np.outer(lengths, change)).sum(axis=1)
        gains -= lengths * (step.sum() + PULL * step @ weights + PULL / 2 * lengths * (step @ step))
        weights = weights + lengths[gains.argmax()] * step
        yield weights
        if not gains.max() > SETTLED_GAIN:
            return


def share_of(loads: Reals) -> Reals:
    shares: Reals = np.exp(-loads.clip(-30, 100))
    return shares


def _loads(node: Node, weights: Reals) -> Reals:
    """The load of each literal, and then of each group that may stay empty."""
    return np.concatenate([node.loads(weights), weights[node.lines :]])


def _step(node: Node, shares: Reals, slopes: Reals, weights: Reals, pull: float) -> Reals:
    """One Newton step for the weights. `slopes` says how fast each share falls with its load."""
    size = len(node.groups)
    matrix, excess = np.diag(np.full(size, pull)), -1 - pull * weights
    _fill_equations(node.columns, node.lines, shares, slopes, matrix, excess)
    _, step, failed = dposv(matrix.T, excess, lower=True, overwrite_a=True)
    return np.zeros(size) if failed else np.asarray(step)


@kernel
def _fill_equations(
    columns: Integers, lines: int, shares: Reals, slopes: Reals, matrix: Reals, excess: Reals
) -> None:
    """Write the equations of a Newton step. Only the symmetric matrix's upper half is filled."""
    (width, literals), size = columns.shape, len(excess)
    for literal in range(literals):
        for column in range(width):
            group = columns[column, literal]
            if group < size:
                excess[group] += shares[literal]
                for earlier in range(column + 1):
                    other = columns[earlier, literal]
                    matrix[min(group, other), max(group, other)] += slopes[literal]
    for group in range(size):
        if group >= lines:
            excess[group] += shares[literals + group - lines]
            matrix[group, group] += slopes[literals + group - lines]
        matrix[group, group] = matrix[group, group] * (1 + RIDGE) + 1e-30
