"""The search itself: choose a line, place one of its literals, and take it back if it fails."""

from typing import NamedTuple

from queenslab_solvers.backtrack.batches import UNDECIDED, search_pack
from queenslab_solvers.backtrack.choice import (
    AUTO,
    GENTLEST,
    LIKELIEST,
    LOWEST,
    ROW,
    WEIGHTED,
    Survey,
    estimate_odds,
    first_choice,
    list_live,
    tightest,
    weigh_lines,
)
from queenslab_solvers.backtrack.invariants import check_pack, check_solution, check_state
from queenslab_solvers.backtrack.jit import CHECKED, inlined, kernel
from queenslab_solvers.backtrack.network import Indices, Network
from queenslab_solvers.backtrack.packing import (
    Pack,
    assign_lanes,
    fill_slots,
    fill_survivors,
    fill_weights,
)
from queenslab_solvers.backtrack.part import Part
from queenslab_solvers.backtrack.state import ASIDE, State, place, refute

MOST_TO_WEIGH = 1500
MOST_TO_SCALE = 20_000
"""With more live literals than these, weighing lines and estimating odds cost too much."""
MOST_TO_LEARN = 1 << 15
MOST_IN_A_PACK = 1 << 21
"""The placements after which a learning pack, and any other, is given up."""

Report = tuple[bool, int, int, float]
"""Whether the part is over, its solutions, and the branches and share of the tree just done."""


class _Rules(NamedTuple):
    order: int
    values: int
    counting: bool
    lines: int
    """How many of the network's lines may be branched on."""


@kernel
def advance(part: Part, order: int, values: int, counting: bool, work: int, most: int) -> Report:
    """Search on for so much work, or about `most` placements.

    A unit of work takes about as long as a packed placement.
    """
    network, images, state = part.network, part.images, part.state
    survey, pack, status = part.survey, part.pack, state.status[0]
    rules = _Rules(order, values, counting, network.variables if order == ROW else network.lines)
    step = 16 + network.lines // 8 + len(state.live) // (network.variables + 1)
    over, before, status.work, status.progress = False, status.branches, work, 0.0
    while not over and status.work > 0 and status.branches - before < most:
        status.work -= step
        line = tightest(state, rules.lines)
        if status.depth == network.variables:
            found = int(not network.loose or state.sizes[tightest(state, network.lines)] > 0)
        elif state.sizes[line] == 0:
            found = 0
            if order in (AUTO, WEIGHTED) and state.costs[line] < ASIDE:
                state.costs[line] /= 1 + state.costs[line]  # So it is 1 / (1 + failures).
        else:
            found = _branch(network, state, survey, pack, rules, line)
        if found != UNDECIDED:
            over = _backtrack(network, state, images, counting, found)
    if CHECKED:
        check_state(network, state)
        if over and status.solutions:
            check_solution(network, state)
    return over, status.solutions, status.branches - before, status.progress


@inlined
def _branch(
    network: Network, state: State, survey: Survey, pack: Pack, rules: _Rules, line: int
) -> int:
    """Search the whole subtree in a pack and return its solutions, or else place one literal."""
    status, values = state.status[0], LOWEST
    if state.sizes[line] > 1:
        left = len(state.live) - status.killed
        # In an exact cover all placements do like harm, and failures are the better guide.
        exact_cover = network.lines == len(state.sizes) - 1
        careful = rules.order == AUTO and (rules.counting or not exact_cover)
        hard = careful and status.branches >= status.hard_after
        weigh = hard and left <= MOST_TO_WEIGH
        # A pack has a value order of its own, which would overrule one that was asked for.
        may_pack = rules.order == rules.values == AUTO and left <= status.pack_below
        learning = may_pack and exact_cover and not hard and state.path[status.depth].share == 1
        values = _value_order(rules, hard and left <= MOST_TO_SCALE)
        if weigh or learning or values == LIKELIEST:
            status.work -= 8 * list_live(network, state, survey)
        if weigh:
            weigh_lines(network, state, survey, left)
            line = tightest(state, rules.lines)
        if learning or (weigh and may_pack):
            found = _search_packed(network, state, survey, pack, rules.counting, learning, line)
            if found != UNDECIDED:
                return found
        if values == LIKELIEST:
            estimate_odds(network, survey, left)
    place(network, state, first_choice(network, state, survey, line, values), line)
    return UNDECIDED


@inlined
def _value_order(rules: _Rules, odds_pay: bool) -> int:
    if rules.values != AUTO:
        return rules.values
    return LOWEST if rules.counting else LIKELIEST if odds_pay else GENTLEST


@inlined
def _backtrack(network: Network, state: State, images: Indices, counting: bool, found: int) -> bool:
    """Close a subtree with so many solutions, and refute the last choice. Says if that ends it."""
    status = state.status[0]
    if found and not status.solutions:
        for depth in range(status.depth):
            state.solution[depth] = state.path[depth].literal
    status.solutions += found
    status.progress += state.path[status.depth].share
    depth = status.depth - 1
    while depth >= status.floor and state.path[depth].choices == 1:
        depth -= 1
    if depth < status.floor or (found and not counting):
        return True
    refute(network, state, images, depth)
    return False


@inlined
def _search_packed(
    network: Network,
    state: State,
    survey: Survey,
    pack: Pack,
    counting: bool,
    learning: bool,
    line: int,
) -> int:
    """Search the subtree at one go if it fits, and learn from its size which subtrees to pack.

    Small ones do not repay the packing. Large ones would be better off with fresh choices, and
    keep the search from looking at the clock.
    """
    width = assign_lanes(network, state, pack)
    if not width:
        return UNDECIDED
    status = state.status[0]
    before, left = status.branches, len(state.live) - status.killed
    limit = MOST_TO_LEARN if learning else min(MOST_IN_A_PACK, 4 * before + left)
    fill_slots(network, survey, pack, left, width, not learning)
    fill_survivors(network, state, survey, pack, left, width)
    lane_mask = fill_weights(network, state, pack, width, learning)
    if CHECKED:
        check_pack(network, state, pack)
    found = search_pack(
        state, pack, pack.lane_of[line], width, lane_mask, counting, learning, network.loose, limit
    )
    made = status.branches - before
    status.work -= made
    if found == UNDECIDED:
        status.pack_below = 0.9 * left
    elif made > limit // 8:
        status.pack_below = min(0.98 * status.pack_below, left - 1)
    elif status.pack_below < MOST_TO_WEIGH:
        status.pack_below *= 1.005 if made > limit // 256 else 1.05
    return found
