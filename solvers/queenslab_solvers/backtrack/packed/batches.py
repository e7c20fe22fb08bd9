"""The search of a packed subtree, where hard instances spend their time.

It is depth first, but makes a batch of one depth's placements together. No branch instruction
then depends on how a placement turns out, and the processor overlaps them. A move is a placement
still to make: where its parent starts in the batch above, shifted by `PARENT`, and a slot.
"""

import numpy as np

from queenslab_solvers.backtrack.compiling.bits import lowest_bit, popcount
from queenslab_solvers.backtrack.compiling.jit import CHECKED, inlined
from queenslab_solvers.backtrack.compiling.vectors import (
    all_ones,
    bit_counts,
    least,
    lesser,
    load,
    store,
)
from queenslab_solvers.backtrack.network.state import State
from queenslab_solvers.backtrack.packed.packing import (
    BATCH,
    LEARNING_WEIGHT,
    OPEN,
    SLOTS,
    VECTOR,
    Pack,
)
from queenslab_solvers.backtrack.search.descent import UNDECIDED

COMMON_WIDTH = 3 * VECTOR
"""The width of a node with 17 to 24 free rows, where the hardest boards are searched."""
PARENT = 16
SLOT = (1 << PARENT) - 1

# A depth's cursors: where its nodes start, and among its moves the first of the latest batch,
# the next to make, and the end.
NODES, FIRST, NEXT, END = range(4)


@inlined
def _place_batch(pack: Pack, parents: int, child: int, first: int, count: int, width: int) -> None:
    for index in range(np.uint64(count)):
        move = np.int64(pack.moves[np.uint64(first) + index])
        parent, row = parents + (move >> PARENT), pack.rows[move & SLOT]
        keys, start = all_ones(pack.nodes), 0
        while start < width:  # 512 bits at a time are no faster, and on some boards slower.
            lanes = load(pack.nodes, parent + start) & load(pack.survivors, row + start)
            store(pack.nodes, child + start, lanes)
            weights, biases = load(pack.weights, start), load(pack.weights, width + start)
            keys = lesser(keys, bit_counts(lanes) * weights + biases)
            start += VECTOR
        store(pack.keys, np.int64(index) * VECTOR, keys)
        child += width
    # In a loop of its own: the processor overlaps short chains of work better than long ones.
    for index in range(np.uint64(count)):
        pack.keys[index] = least(load(pack.keys, np.int64(index) * VECTOR))


@inlined
def _list_moves(pack: Pack, batch: int, end: int, count: int, width: int, lane_mask: int) -> int:
    """List the literals of each new node's tightest line. Returns where the list ends."""
    node = 0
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
def _keep_solutions(pack: Pack, batch: int, first: int, end: int, width: int) -> int:
    """Of the last variable's moves, keep those that leave no line open. Returns the new end."""
    kept = first
    for at in range(first, end):
        move, left = np.int64(pack.moves[at]), 0
        parent, row = batch + (move >> PARENT), pack.rows[move & SLOT]
        for lane in range(width):
            left |= pack.nodes[parent + lane] & pack.survivors[row + lane]
        pack.moves[kept] = move
        kept += left == 0
    return kept


@inlined
def _check_batch(pack: Pack, batch: int, count: int, width: int, lane_mask: int, left: int) -> None:
    assert left > 0, "no batch lies below the last variable"
    assert 0 < count <= BATCH, "a batch fits its room"
    for index in range(count):
        node = pack.nodes[batch + index * width : batch + (index + 1) * width]
        assert node[pack.keys[index] & lane_mask] & OPEN, "a node branches on an open line"
        open_lines = 0
        for lane in node:
            assert lane == 0 or lane & OPEN, "a settled line has no literal left"
            open_lines += lane != 0
        assert open_lines >= left, "each free variable has an open line"


@inlined
def _record_solution(state: State, pack: Pack, last: int, width: int) -> None:
    """Follow the first move at the last depth back through its parents."""
    index = 0
    for depth in range(last, -1, -1):
        move = np.int64(pack.moves[pack.cursors[depth, FIRST] + index])
        state.solution[state.status[0].depth + depth] = pack.literals[move & SLOT]
        index = int(move >> PARENT) // width


@inlined
def search_pack(
    state: State,
    pack: Pack,
    lane: int,
    width: int,
    lane_mask: int,
    counting: bool,
    learning: bool,
    loose: bool,
    limit: int,
) -> int:
    """Search from `lane`. Returns the solutions found, or UNDECIDED after `limit` placements.

    A pack that is `learning` makes one placement at a time, and a line that fails loses credit.
    """
    status, cursors = state.status[0], pack.cursors
    last = len(state.solution) - status.depth - 1
    depth, solutions = 0, 0
    batch, made, first = 0, 1, 0
    pack.keys[0], cursors[0, NODES] = lane, 0
    limit += status.branches
    while status.branches < limit:
        end = _list_moves(pack, batch, first, made, width, lane_mask)
        if CHECKED:
            _check_batch(pack, batch, made, width, lane_mask, last + 1 - depth)
        if loose and depth == last:
            end = _keep_solutions(pack, batch, first, end, width)
        cursors[depth + 1, NODES] = batch + made * width
        cursors[depth, FIRST], cursors[depth, NEXT], cursors[depth, END] = first, first, end
        if depth == last and end > first:
            if not solutions and not status.solutions:
                _record_solution(state, pack, last, width)
            found = end - first if counting else 1
            solutions += found
            status.branches += found
            if not counting:
                return solutions
            cursors[depth, NEXT] = end
        elif learning and end == first and lane_mask < pack.keys[0] < LEARNING_WEIGHT:
            pack.weights[width + (pack.keys[0] & lane_mask)] -= lane_mask + 1
        while cursors[depth, NEXT] == cursors[depth, END]:
            depth -= 1
            if depth < 0:
                return solutions
        first = cursors[depth, FIRST] = cursors[depth, NEXT]
        # A batch may hold work that lies beyond the first solution, so batches start small.
        made = (
            1 if learning else min(BATCH, 1 + (status.branches >> 7), cursors[depth, END] - first)
        )
        parents, batch = cursors[depth, NODES], cursors[depth + 1, NODES]
        # Given a constant, Numba compiles a copy with the loop over a node's vectors unrolled.
        if width == COMMON_WIDTH:
            _place_batch(pack, parents, batch, first, made, COMMON_WIDTH)
        else:
            _place_batch(pack, parents, batch, first, made, width)
        cursors[depth, NEXT] += made
        status.branches += made
        first, depth = cursors[depth, END], depth + 1
    return UNDECIDED
