"""A subtree whose open lines fit in a few vectors, laid out for `batches` to search.

Each open line gets a 16-bit lane: a bit for each of its live literals, and the top bit to say
that it is open. A node is its lanes and nothing else. Placing a literal is an AND with that
literal's row of survivors, and choosing a line is a minimum over bit counts. A slot is a lane
and one of its bits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.groups import Integers
from queenslab_solvers.backtrack.compiling.jit import allocating, inlined
from queenslab_solvers.backtrack.compiling.vectors import all_ones, load, store
from queenslab_solvers.backtrack.network.links import Indices, Network
from queenslab_solvers.backtrack.network.state import SETTLED, State
from queenslab_solvers.backtrack.search.choice import Survey

VECTOR = 16
"""Lanes in a vector."""
SLOTS = 16
"""Bits in a lane."""
OPEN = 1 << SLOTS - 1
MOST_LANES = 256
BATCH = 128
LEARNING_WEIGHT = (1 << 16) // (SLOTS + 1) // MOST_LANES * MOST_LANES
"""A lane's weight in a learning pack. It leaves room in a key for a settled lane's size."""

Lanes = NDArray[np.uint16]


class Pack(NamedTuple):
    lane_of: Indices
    """Each open line's lane."""
    row_of: Indices
    """Where each live literal's row starts in `survivors`."""
    literals: Indices
    """Each slot's literal."""
    rows: Indices
    """Where each slot's row starts."""
    survivors: Lanes
    """For each live literal, a node with all that placing it leaves."""
    outside: Lanes
    """For each group, a node with all that is not in it."""
    weights: Lanes
    """A node of weights and one of biases: a lane's key is its bit count × weight + bias."""
    nodes: Lanes
    """The latest batch of each depth, one after the other."""
    keys: Lanes
    """The least key of each node in the very latest batch."""
    moves: Indices
    """The placements to make from each of those batches."""
    cursors: Integers
    """How far each depth has come with its moves."""


@allocating
def new_pack(network: Network) -> Pack:
    """Allocate a pack with room for any subtree that fits. Most of it is never touched."""
    width = min(MOST_LANES, (network.lines + VECTOR - 1) // VECTOR * VECTOR)
    depths = min(network.variables, width) + 1
    return Pack(
        lane_of=np.empty(network.lines, np.uint32),
        row_of=np.empty(len(network.groups), np.uint32),
        literals=np.empty(width * SLOTS, np.uint32),
        rows=np.empty(width * SLOTS, np.uint32),
        survivors=np.empty(min(len(network.groups), depths * SLOTS) * width, np.uint16),
        outside=np.empty(len(network.starts) * width, np.uint16),
        weights=np.empty(2 * width, np.uint16),
        nodes=np.empty(depths * BATCH * width, np.uint16),
        keys=np.empty(BATCH * VECTOR, np.uint16),
        moves=np.empty(depths * BATCH * SLOTS, np.uint32),
        cursors=np.empty((depths, 4), np.int64),
    )


@inlined
def assign_lanes(network: Network, state: State, pack: Pack) -> int:
    """Give each open line a lane. Returns the width of a node, or 0 if the lines do not fit."""
    lanes = 0
    for line in range(network.lines):
        if state.sizes[line] < SETTLED:
            if state.sizes[line] >= SLOTS or lanes == MOST_LANES:
                return 0
            pack.lane_of[line] = lanes
            lanes += 1
    return (lanes + VECTOR - 1) // VECTOR * VECTOR


@inlined
def fill_slots(
    network: Network, survey: Survey, pack: Pack, count: int, width: int, sort: bool
) -> None:
    """Put each line's literals in its slots, if `sort` by harm, and make the first node."""
    filled = pack.nodes
    for lane in range(width):
        filled[lane] = 0
    for index in range(count):
        literal = survey.live[index]
        pack.row_of[literal] = index * width
        for column in range(network.groups.shape[1]):
            line = network.groups[literal, column]
            if line < network.lines:
                lane = pack.lane_of[line]
                slot = lane * SLOTS + filled[lane]
                filled[lane] += 1
                while (
                    sort
                    and slot % SLOTS
                    and survey.harm[pack.literals[slot - 1]] > survey.harm[literal]
                ):
                    pack.literals[slot] = pack.literals[slot - 1]
                    slot -= 1
                pack.literals[slot] = literal
    for lane in range(width):
        filled[lane] = OPEN | (1 << filled[lane]) - 1 if filled[lane] else 0


@inlined
def fill_survivors(
    network: Network, state: State, survey: Survey, pack: Pack, count: int, width: int
) -> None:
    """Work out what survives each placement: all that lies outside the literal's groups."""
    groups, outside = network.groups, pack.outside
    for group in range(len(state.sizes)):
        if 0 < state.sizes[group] < SETTLED:
            for start in range(0, width, VECTOR):
                store(outside, group * width + start, all_ones(outside))
    for line in range(network.lines):
        if state.sizes[line] < SETTLED:
            lane = pack.lane_of[line]
            for bit in range(state.sizes[line]):
                slot = np.uint64(lane * SLOTS + bit)
                literal = pack.literals[slot]
                pack.rows[slot] = pack.row_of[literal]
                for column in range(groups.shape[1]):
                    outside[np.uint64(groups[literal, column] * width + lane)] &= ~(1 << bit)
            outside[line * width + lane] = 0
    for start in range(0, width, VECTOR):
        store(outside, (len(state.sizes) - 1) * width + start, all_ones(outside))  # The padding.
    for index in range(count):
        literal = survey.live[index]
        row, last = index * width, groups.shape[1] - 1
        # Four groups at a time. Past the last one, the last is taken again.
        for column in range(0, last + 1, 4):
            a, b = groups[literal, column] * width, groups[literal, min(column + 1, last)] * width
            c, d = (
                groups[literal, min(column + 2, last)] * width,
                groups[literal, min(column + 3, last)] * width,
            )
            at = 0
            while at < width:
                left = load(outside, a + at) & load(outside, b + at)
                left = left & load(outside, c + at) & load(outside, d + at)
                store(
                    pack.survivors,
                    row + at,
                    left & load(pack.survivors, row + at) if column else left,
                )
                at += VECTOR


@inlined
def fill_weights(network: Network, state: State, pack: Pack, width: int, learning: bool) -> int:
    """Make a key read size × cost in its high bits and the lane in the rest. Returns their mask.

    A settled lane has one bit fewer than an empty one, so its key wraps round to the largest.
    In a pack that is `learning` all cost the same, and a credit that failures use up breaks ties.
    """
    unit = VECTOR
    while unit < width:
        unit *= 2
    dearest, steps = 0.0, LEARNING_WEIGHT // unit if learning else (1 << 16) // SLOTS // unit - 1
    for lane in range(width):
        pack.weights[lane] = steps * unit
    for line in range(0 if learning else network.lines):
        if state.sizes[line] < SETTLED:
            dearest = max(dearest, state.costs[line])
    for line in range(0 if learning else network.lines):
        if state.sizes[line] < SETTLED:
            weight = max(1, int(state.costs[line] / dearest * steps + 0.5))
            pack.weights[pack.lane_of[line]] = weight * unit
    credit = (steps - 1) * unit if learning else 0
    for lane in range(width):
        pack.weights[width + lane] = credit + lane - pack.weights[lane]
    return unit - 1
