"""The search itself: choose a line, place one of its literals, and take it back if it fails."""

from typing import NamedTuple

import numpy as np

from queenslab_solvers.backtrack.batches import GAVE_UP, search_pack
from queenslab_solvers.backtrack.choice import (
    LIKELIEST,
    LOWEST,
    Survey,
    estimate_odds,
    first_choice,
    list_live,
    tightest,
    weigh_lines,
)
from queenslab_solvers.backtrack.jit import inlined, kernel
from queenslab_solvers.backtrack.network import Indices, Network
from queenslab_solvers.backtrack.packing import (
    Pack,
    assign_lanes,
    fill_slots,
    fill_survivors,
    fill_weights,
)
from queenslab_solvers.backtrack.state import State, kill, place, undo

ORDERS = ("auto", "row", "line", "weighted")
AUTO, ROW, LINE, WEIGHTED = range(4)

MOST_TO_WEIGH = 1500
"""With more live literals than this, weighing the lines costs more than it saves."""
FIRST_LIMIT = 1 << 15
LAST_LIMIT = 1 << 21
"""The placements that a pack may take: at first for the whole tree, and in the end for any."""


class Rules(NamedTuple):
    order: int
    values: int
    counting: bool
    images: Indices
    """Each literal's image under each symmetry of the instance."""


@kernel
def advance(
    network: Network, state: State, survey: Survey, pack: Pack, rules: Rules, work: int, stop: int
) -> bool:
    """Search on for so much work, or until `stop` branches. Says whether the search is over.

    A unit of work takes about as long as a packed placement.
    """
    status = state.status[0]
    lines = network.variables if rules.order == ROW else network.lines
    while work > 0 and status.branches < stop:
        work -= 32 + network.lines // 2
        found = 1
        if status.depth < network.variables:
            line = tightest(state, lines)
            left, found = len(state.live) - status.killed, GAVE_UP
            if state.sizes[line] == 0:
                found = 0
                if rules.order in (AUTO, WEIGHTED):
                    state.costs[line] /= 1 + state.costs[line]
            elif state.sizes[line] > 1:
                width = assign_lanes(network, state, pack) if left <= status.pack_below else 0
                struggling = status.branches > network.variables and left <= MOST_TO_WEIGH
                weigh = width > 0 or (rules.order == AUTO and struggling)
                if weigh or rules.values == LIKELIEST:
                    work -= 8 * list_live(network, state, survey)
                if weigh:
                    weigh_lines(network, state, survey, left)
                    line = tightest(state, lines)
                if width:
                    work += status.branches
                    found = _search_packed(network, state, survey, pack, rules, line, width)
                    work -= status.branches
                if found == GAVE_UP and rules.values == LIKELIEST:
                    estimate_odds(network, survey, left)
            if found == GAVE_UP:
                values = rules.values if state.sizes[line] > 1 else LOWEST
                literal = first_choice(network, state, survey, line, values)
                place(network, state, literal, np.int64(state.sizes[line]))
                continue
        if found and not status.solutions:
            for depth in range(status.depth):
                state.solution[depth] = state.path[depth].literal
        status.solutions += found
        status.progress += state.path[status.depth].share
        if found and not rules.counting:
            return True
        depth = status.depth - 1
        while depth >= status.floor and state.path[depth].choices == 1:
            depth -= 1
        if depth < status.floor:
            return True
        retreat(network, state, rules.images, depth, True)
    return False


@kernel
def retreat(network: Network, state: State, images: Indices, depth: int, refute: bool) -> None:
    """Undo the placements from `depth` down. If `refute`, rule out the first of them.

    A first choice that is in no solution has no image in one either.
    """
    while state.status[0].depth > depth:
        undo(network, state)
    if refute:
        literal = state.path[depth].literal
        kill(network, state, np.uint32(literal))
        for above in range(depth):
            if state.path[above].choices > 1:
                return
        for symmetry in range(len(images)):
            if state.live[images[symmetry, literal]]:
                kill(network, state, images[symmetry, literal])


@inlined
def _search_packed(
    network: Network, state: State, survey: Survey, pack: Pack, rules: Rules, line: int, width: int
) -> int:
    """Search the subtree at one go, and learn from its size which subtrees to pack.

    Small ones do not repay the packing. Large ones would be better off with fresh choices, and
    keep the search from looking at the clock.
    """
    status = state.status[0]
    before, left = status.branches, len(state.live) - status.killed
    limit = min(LAST_LIMIT, 2 * before + int(FIRST_LIMIT * state.path[status.depth].share) + left)
    fill_slots(network, survey, pack, left, width)
    fill_survivors(network, state, survey, pack, left, width)
    lane_mask = fill_weights(network, state, pack, width)
    found = search_pack(state, pack, pack.lane_of[line], width, lane_mask, rules.counting, limit)
    made = status.branches - before
    if found == GAVE_UP:
        status.pack_below = 0.9 * left
    elif made > limit // 8:
        status.pack_below = min(0.98 * status.pack_below, left - 1)
    elif status.pack_below < len(state.live):
        status.pack_below *= 1.005 if made > limit // 256 else 1.05
    return found
