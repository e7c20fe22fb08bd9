"""The guided search: place the literal that is likeliest of all, by belief propagation.

message  the odds that a literal would have without one of its groups
belief   its odds with all of them

Each node starts from the messages that the last one left. They only steer, so whatever happens
to them the search is complete.
"""

from queenslab_solvers.backtrack.compiling.jit import inlined, kernel
from queenslab_solvers.backtrack.network.links import Network
from queenslab_solvers.backtrack.network.state import Reals, State, place, random_fraction
from queenslab_solvers.backtrack.search.choice import (
    AUTO,
    GENTLEST,
    Survey,
    first_choice,
    list_live,
    new_survey,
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
from queenslab_solvers.backtrack.search.subtree import Subtree

SWEEPS, SWEEPS_AT_THE_ROOT = 3, 20
DAMPING = 0.5
ECHO = 0.1
"""How much of a literal's own message a group sends back. With none, as in the textbook method,
beliefs run to extremes on short cycles; with all, this would be Sinkhorn's scaling."""
NOISE = 1.0
"""The share by which chance may raise a belief. With less, attempts repeat an early mistake."""
ENDGAME = 0.4
"""The share of variables left at which failures guide as well as beliefs, and cost less."""
LARGEST = 1e60
"""No message grows past this."""


@kernel
def advance_guided(subtree: Subtree, messages: Reals, work: int, most: int) -> Report:
    """Run one slice of the guided search. `messages` is shaped like `groups`, at first all 1."""
    network, images, state = subtree.network, subtree.images, subtree.state
    survey, over, before = new_survey(network), False, begin_slice(state, work)
    while not over and goes_on(state, before + most):
        line, found = examine(network, state, AUTO)
        if found != UNDECIDED:
            over = backtrack(network, state, images, False, found)
            continue
        if state.sizes[line] > 1 and state.status[0].depth < (1 - ENDGAME) * network.variables:
            literal = _likeliest(network, state, survey, messages)
            line = network.groups[literal, 0]
        else:
            literal = first_choice(network, state, survey.odds, line, GENTLEST)
        place(network, state, literal, line)
    return end_slice(network, state, over, before, work)


@inlined
def _likeliest(network: Network, state: State, survey: Survey, messages: Reals) -> int:
    count, status = list_live(network, state, survey), state.status[0]
    sweeps = SWEEPS_AT_THE_ROOT if state.path[status.depth].share == 1 else SWEEPS
    status.work -= 2 * sweeps * count * network.groups.shape[1] + len(state.live) // 4
    _add_up(network, survey, messages, count)
    for _ in range(sweeps):
        # Given a constant, Numba compiles a copy with the loops over a literal's groups unrolled.
        if network.groups.shape[1] == 3:
            _sweep(network, survey, messages, count, 3)
        elif network.groups.shape[1] == 4:
            _sweep(network, survey, messages, count, 4)
        else:
            _sweep(network, survey, messages, count, network.groups.shape[1])
    best, most = survey.live[0], 0.0
    for index in range(count):
        literal = survey.live[index]
        belief = survey.odds[literal] * (1 + NOISE * random_fraction(state))
        if belief > most:
            best, most = literal, belief
    return int(best)


@inlined
def _add_up(network: Network, survey: Survey, messages: Reals, count: int) -> None:
    groups, totals = network.groups, survey.totals
    for group in range(len(totals)):
        totals[group] = 1 / LARGEST if group < network.lines else 1.0  # The odds of staying empty.
    for index in range(count):
        literal = survey.live[index]
        for column in range(groups.shape[1]):
            totals[groups[literal, column]] += messages[literal, column]


@inlined
def _sweep(network: Network, survey: Survey, messages: Reals, count: int, width: int) -> None:
    groups, totals, padding = network.groups, survey.totals, len(survey.totals) - 1
    for index in range(count):
        literal, against = survey.live[index], 1.0
        for column in range(width):
            if groups[literal, column] != padding:
                against *= _rivals(totals[groups[literal, column]], messages[literal, column])
        belief = survey.odds[literal] = 1 / against
        for column in range(width):
            group, old = groups[literal, column], messages[literal, column]
            change = DAMPING * (min(belief * _rivals(totals[group], old), LARGEST) - old)
            messages[literal, column] += change
            totals[group] += change


@inlined
def _rivals(total: float, own: float) -> float:
    """The weight of a literal's rivals in a group, kept above 0 in spite of rounding."""
    return max(total - (1 - ECHO) * own, 1e-9 * total) + 1 / LARGEST
