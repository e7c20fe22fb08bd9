"""Where a search stands, and the moves that change it, for any model of any size.

The search places a literal, and when that leads nowhere takes it back and kills it. Each group
knows how many of its literals live, and a trail of the dead lets a placement be undone.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab_solvers.backtrack.jit import inlined
from queenslab_solvers.backtrack.network import Indices, Network, span

Reals = NDArray[np.float64]

SETTLED = 1 << 30
"""Added to the size of a group while one of its literals is placed."""

_STATUS = np.dtype(
    [
        ("depth", np.int64),
        ("floor", np.int64),  # What was placed above this depth is not this search's to undo.
        ("killed", np.int64),  # The length of the trail.
        ("branches", np.int64),
        ("solutions", np.int64),
        ("random", np.int64),
        ("pack_below", np.float64),  # The most live literals of a subtree that gets packed.
        ("progress", np.float64),  # The estimated share of the tree that is done.
    ]
)
_LEVEL = np.dtype(
    [
        ("literal", np.int64),
        ("killed", np.int64),  # The length of the trail before the placement.
        ("choices", np.int64),  # How many literals its line had. With one, it was forced.
        ("share", np.float64),  # The estimated share of the tree that is left at this level.
    ]
)


class State(NamedTuple):
    status: NDArray[Any]
    """A single record."""
    path: NDArray[Any]
    """A record for each depth."""
    live: NDArray[np.bool_]
    """Whether each literal can still be placed."""
    sizes: NDArray[np.int32]
    """How many live literals each group has."""
    trail: Indices
    """The dead literals, in the order of their deaths."""
    costs: Reals
    """What each line's size is multiplied by, in choosing the tightest."""
    solution: Indices
    """The literals of a solution, once there is one."""


def new_state(network: Network, seed: int, pack_below: int) -> State:
    state = State(
        np.array([(0, 0, 0, 0, 0, seed % 2**63, pack_below, 0)], _STATUS),
        np.zeros(network.variables + 1, _LEVEL),
        np.ones(len(network.groups), np.bool_),
        (network.starts[1:] - network.starts[:-1]).view(np.int32),
        np.empty(len(network.groups), np.uint32),
        np.ones(network.lines),
        np.empty(network.variables, np.uint32),
    )
    state.path["share"] = 1.0
    return state


@inlined
def kill(network: Network, state: State, literal: int) -> None:
    status = state.status[0]
    state.live[literal] = False
    state.trail[status.killed] = literal
    status.killed += 1
    for column in range(network.groups.shape[1]):
        state.sizes[network.groups[literal, column]] -= 1


@inlined
def place(network: Network, state: State, literal: int, choices: int) -> None:
    """Go one level down, with one of a line's `choices` literals."""
    status = state.status[0]
    level, below = state.path[status.depth], state.path[status.depth + 1]
    level.literal, level.killed, level.choices = literal, status.killed, choices
    below.share = level.share / choices
    level.share -= below.share
    status.depth += 1
    status.branches += 1
    for column in range(network.groups.shape[1]):
        group = network.groups[literal, column]
        for at in span(network.starts, group):
            if state.live[network.literals[at]]:
                kill(network, state, network.literals[at])
        state.sizes[group] += SETTLED


@inlined
def undo(network: Network, state: State) -> None:
    """Go one level up."""
    status = state.status[0]
    status.depth -= 1
    level = state.path[status.depth]
    for at in range(level.killed, status.killed):
        literal = state.trail[at]
        state.live[literal] = True
        for column in range(network.groups.shape[1]):
            state.sizes[network.groups[literal, column]] += 1
    status.killed = level.killed
    for column in range(network.groups.shape[1]):
        state.sizes[network.groups[level.literal, column]] -= SETTLED


@inlined
def random_fraction(state: State) -> float:
    """Knuth's linear congruential generator, of which the high bits are good."""
    status = state.status[0]
    status.random = status.random * 6364136223846793005 + 1442695040888963407
    return float(0.5 + status.random / 2.0**64)
