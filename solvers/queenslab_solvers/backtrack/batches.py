"""The search of a packed subtree, where hard instances spend their time.

It is depth first, but makes a batch of one depth's placements together. No branch instruction
then depends on how a placement turns out, and the processor overlaps them. A move is a placement
still to make: where its parent starts in the batch above, shifted by `PARENT`, and a slot.
"""

import numpy as np

from queenslab_solvers.backtrack.bits import lowest_bit, popcount
from queenslab_solvers.backtrack.jit import inlined
from queenslab_solvers.backtrack.packing import BATCH, OPEN, SLOTS, VECTOR, Pack
from queenslab_solvers.backtrack.state import State
from queenslab_solvers.backtrack.vectors import all_ones, bit_counts, least, lesser, load, store

GAVE_UP = -1
PARENT = 16
SLOT = (1 << PARENT) - 1

# A depth's cursors into its moves: the first of the latest batch, the next to make, and the end.
FIRST, NEXT, END = range(3)


@inlined
def _place_batch(pack: Pack, depth: int, first: int, count: int, width: int) -> None:
    parents = depth * BATCH * width
    child = parents + BATCH * width
    for index in range(np.uint64(count)):
        move = np.int64(pack.moves[np.uint64(first) + index])
        parent, row = parents + (move >> PARENT), pack.rows[move & SLOT]
        keys, start = all_ones(pack.nodes), 0
        while start < width:
            lanes = load(pack.nodes, parent + start) & load(pack.survivors, row + start)
            store(pack.nodes, child + start, lanes)
            weights, biases = load(pack.weights, start), load(pack.weights, width + start)
            keys = lesser(keys, bit_counts(lanes) * weights + biases)
            start += VECTOR
        pack.keys[index] = least(keys)
        child += width


@inlined
def _list_moves(pack: Pack, depth: int, count: int, width: int, lane_mask: int) -> int:
    """List the literals of each new node's tightest line. Returns where the list ends."""
    batch, end, node = depth * BATCH * width, depth * BATCH * SLOTS, 0
    for index in range(count):
        lane = np.int64(pack.keys[index]) & lane_mask
        bits = pack.nodes[np.uint64(batch + node + lane)] & OPEN - 1
        move, at = (node << PARENT) + lane * SLOTS, end
        end += popcount(bits)
        node += width
        # Writing three whether they exist or not is cheaper than asking.
        for _ in range(3):
            pack.moves[np.uint64(at)] = move + lowest_bit(bits)
            bits, at = bits & bits - 1, at + 1
        while bits:
            pack.moves[np.uint64(at)] = move + lowest_bit(bits)
            bits, at = bits & bits - 1, at + 1
    return end


@inlined
def _record_solution(state: State, pack: Pack, last: int, width: int) -> None:
    """Follow the first move at the last depth back through its parents."""
    index = 0
    for depth in range(last, -1, -1):
        move = np.int64(pack.moves[pack.cursors[depth, FIRST] + index])
        state.solution[state.status[0].depth + depth] = pack.literals[move & SLOT]
        index = (move >> PARENT) // width


@inlined
def search_pack(
    state: State, pack: Pack, lane: int, width: int, lane_mask: int, counting: bool, limit: int
) -> int:
    """Search from `lane`. Returns the solutions found, or GAVE_UP after `limit` placements."""
    status, cursors = state.status[0], pack.cursors
    last = len(state.solution) - status.depth - 1
    depth, made, solutions = 0, 1, 0
    pack.keys[0] = lane
    limit += status.branches
    while status.branches < limit:
        first = cursors[depth, FIRST] = cursors[depth, NEXT] = depth * BATCH * SLOTS
        end = cursors[depth, END] = _list_moves(pack, depth, made, width, lane_mask)
        if depth == last and end > first:
            if not solutions and not status.solutions:
                _record_solution(state, pack, last, width)
            found = end - first if counting else 1
            solutions += found
            status.branches += found
            if not counting:
                return solutions
            cursors[depth, NEXT] = end
        while cursors[depth, NEXT] == cursors[depth, END]:
            depth -= 1
            if depth < 0:
                return solutions
        first = cursors[depth, FIRST] = cursors[depth, NEXT]
        # A batch may hold work that lies beyond the first solution, so batches start small.
        made = min(BATCH, 1 + (status.branches >> 8), cursors[depth, END] - first)
        # With a constant width the loop over a node's vectors is unrolled.
        if width == 3 * VECTOR:
            _place_batch(pack, depth, first, made, np.int64(3 * VECTOR))
        else:
            _place_batch(pack, depth, first, made, width)
        cursors[depth, NEXT] += made
        status.branches += made
        depth += 1
    return GAVE_UP
