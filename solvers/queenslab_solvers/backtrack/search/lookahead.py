"""Searches that look ahead before they branch: for hard instances, and for exact covers."""

from queenslab_solvers.backtrack.compiling.jit import CHECKED, inlined, kernel
from queenslab_solvers.backtrack.network.links import Network
from queenslab_solvers.backtrack.network.state import State, living, place
from queenslab_solvers.backtrack.packed.batches import search_pack
from queenslab_solvers.backtrack.packed.packing import (
    Pack,
    assign_lanes,
    fill_slots,
    fill_survivors,
    fill_weights,
    new_pack,
)
from queenslab_solvers.backtrack.search.choice import (
    AUTO,
    GENTLEST,
    LIKELIEST,
    LOWEST,
    SWEEPS,
    Survey,
    estimate_odds,
    first_choice,
    list_live,
    new_survey,
    tightest,
    weigh_lines,
)
from queenslab_solvers.backtrack.search.descent import (
    UNDECIDED,
    Report,
    backtrack,
    begin_slice,
    end_slice,
    examine,
    goes_on,
)
from queenslab_solvers.backtrack.search.invariants import check_pack
from queenslab_solvers.backtrack.search.subtree import Subtree

MOST_TO_WEIGH = 1500
MOST_TO_SCALE = 20_000
"""With more live literals than these, weighing lines and estimating odds cost too much."""
MOST_TO_LEARN = 1 << 15
MOST_IN_A_PACK = 1 << 21
"""The placements after which a learning pack, and any other, is given up."""
SURVEY_WORK = 8
"""The work that a survey costs for each live literal."""

# How `pack_below` follows the packs. One that was given up lowers it sharply, and one that used
# an eighth of its placements gently. Others raise it: at once if they used next to none.
AFTER_TOO_LARGE, AFTER_LARGE, AFTER_SMALL, AFTER_TINY = 0.9, 0.98, 1.005, 1.05
LARGE, TINY = 1 / 8, 1 / 256


@kernel
def advance_hard(
    subtree: Subtree, values: int, counting: bool, pack_below: int, work: int, most: int
) -> Report:
    """Weigh the lines at each choice, and search small subtrees in packs."""
    network, images, state = subtree.network, subtree.images, subtree.state
    survey, pack, status = new_survey(network), new_pack(network), state.status[0]
    status.pack_below = status.pack_below or pack_below
    over, before = False, begin_slice(state, work)
    while not over and goes_on(state, before + most):
        line, found = examine(network, state, AUTO)
        if found == UNDECIDED:
            found = _branch_hard(network, state, survey, pack, values, counting, line)
        if found != UNDECIDED:
            over = backtrack(network, state, images, counting, found)
    return end_slice(network, state, over, before, work)


@inlined
def _branch_hard(
    network: Network,
    state: State,
    survey: Survey,
    pack: Pack,
    values: int,
    counting: bool,
    line: int,
) -> int:
    """Search the whole subtree in a pack and return its solutions, or else place one literal."""
    status, left, order = state.status[0], living(state), LOWEST
    if state.sizes[line] > 1:
        order = values or (LOWEST if counting else LIKELIEST if left <= MOST_TO_SCALE else GENTLEST)
        if left <= MOST_TO_WEIGH or order == LIKELIEST:
            status.work -= SURVEY_WORK * list_live(network, state, survey)
        if left <= MOST_TO_WEIGH:
            weigh_lines(network, state, survey, left)
            line = tightest(state, network.lines)
            # A pack has a value order of its own, which would overrule one that was asked for.
            if values == AUTO and left <= status.pack_below:
                found = _search_packed(network, state, survey, pack, counting, False, line)
                if found != UNDECIDED:
                    return found
        if order == LIKELIEST:
            estimate_odds(network, survey, left, SWEEPS)
    place(network, state, first_choice(network, state, survey.odds, line, order), line)
    return UNDECIDED


@kernel
def advance_cover(
    subtree: Subtree, counting: bool, pack_below: int, work: int, most: int
) -> Report:
    """Search an exact cover, where all placements do like harm and failures guide better.

    If the whole tree fits in a pack it is searched there. Otherwise this is the plain search.
    """
    network, images, state = subtree.network, subtree.images, subtree.state
    survey, pack, status = new_survey(network), new_pack(network), state.status[0]
    status.pack_below = status.pack_below or pack_below
    over, before = False, begin_slice(state, work)
    while not over and goes_on(state, before + most):
        line, found = examine(network, state, AUTO)
        choice = found == UNDECIDED and state.sizes[line] > 1
        if choice and state.path[status.depth].share == 1 and living(state) <= status.pack_below:
            status.work -= SURVEY_WORK * list_live(network, state, survey)
            found = _search_packed(network, state, survey, pack, counting, True, line)
        if found == UNDECIDED:
            order = GENTLEST if choice and not counting else LOWEST
            place(network, state, first_choice(network, state, survey.odds, line, order), line)
        else:
            over = backtrack(network, state, images, counting, found)
    return end_slice(network, state, over, before, work)


@kernel
def advance_by_odds(subtree: Subtree, order: int, counting: bool, work: int, most: int) -> Report:
    """The plain search, for `values=likeliest`."""
    network, images, state = subtree.network, subtree.images, subtree.state
    survey, over, before = new_survey(network), False, begin_slice(state, work)
    while not over and goes_on(state, before + most):
        line, found = examine(network, state, order)
        if found == UNDECIDED:
            values = LIKELIEST if state.sizes[line] > 1 else LOWEST
            if values == LIKELIEST:
                state.status[0].work -= SURVEY_WORK * list_live(network, state, survey)
                estimate_odds(network, survey, living(state), SWEEPS)
            place(network, state, first_choice(network, state, survey.odds, line, values), line)
        else:
            over = backtrack(network, state, images, counting, found)
    return end_slice(network, state, over, before, work)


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
    before, left = status.branches, living(state)
    # Early on, one pack may not outweigh by much all that went before.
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
        status.pack_below = AFTER_TOO_LARGE * left
    elif made > LARGE * limit:
        status.pack_below = min(AFTER_LARGE * status.pack_below, left - 1)
    elif status.pack_below < MOST_TO_WEIGH:
        status.pack_below *= AFTER_SMALL if made > TINY * limit else AFTER_TINY
    return found
