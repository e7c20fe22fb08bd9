"""The search for any model of any size: it counts each group's live literals, and undoes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.model import Integers
from queenslab_solvers.backtrack.jit import inlined, kernel
from queenslab_solvers.backtrack.network import Indices, Network, groups_of, literals_in

DEPTH, KILLED, BRANCHES, SOLUTIONS, RANDOM = range(5)
SETTLED = 1 << 24


class State(NamedTuple):
    counters: Integers
    live: NDArray[np.bool_]
    sizes: NDArray[np.int32]
    trail: Indices
    path: Indices
    marks: Indices
    solution: Indices


def fresh_state(network: Network, seed: int) -> State:
    literals = len(network.literal_starts) - 1
    return State(
        np.array([0, 0, 0, 0, seed], np.int64),
        np.ones(literals, np.bool_),
        np.diff(network.group_starts).astype(np.int32),
        np.empty(literals, np.uint32),
        np.empty(network.variables, np.uint32),
        np.empty(network.variables, np.uint32),
        np.empty(network.variables, np.uint32),
    )


@inlined
def _kill(network: Network, state: State, literal: int) -> None:
    state.live[literal] = False
    state.trail[state.counters[KILLED]] = literal
    state.counters[KILLED] += 1
    for group in groups_of(network, literal):
        state.sizes[group] -= 1


@inlined
def _place(network: Network, state: State, literal: int) -> None:
    depth = state.counters[DEPTH]
    state.path[depth], state.marks[depth] = literal, state.counters[KILLED]
    state.counters[DEPTH] += 1
    state.counters[BRANCHES] += 1
    for group in groups_of(network, literal):
        state.sizes[group] += SETTLED
        for rival in literals_in(network, group):
            if state.live[rival]:
                _kill(network, state, rival)


@inlined
def _take_back(network: Network, state: State) -> None:
    state.counters[DEPTH] -= 1
    depth = state.counters[DEPTH]
    for literal in state.trail[state.marks[depth] : state.counters[KILLED]]:
        state.live[literal] = True
        for group in groups_of(network, literal):
            state.sizes[group] += 1
    state.counters[KILLED] = state.marks[depth]
    for group in groups_of(network, state.path[depth]):
        state.sizes[group] -= SETTLED
    _kill(network, state, state.path[depth])


@inlined
def _gentlest(network: Network, state: State, line: int) -> int:
    best, least = 0, 1 << 62
    for literal in literals_in(network, line):
        if state.live[literal]:
            state.counters[RANDOM] = state.counters[RANDOM] * 6364136223846793005 + 1
            harm = (state.counters[RANDOM] >> 40) & 1023
            for group in groups_of(network, literal):
                harm += state.sizes[group] * 256
            if harm < least:
                best, least = literal, harm
    return best


@kernel
def advance(network: Network, state: State, counting: bool, budget: int) -> bool:
    """Search on for `budget` steps, and say whether the search is over."""
    for _ in range(budget):
        if state.counters[DEPTH] < network.variables or network.lines > network.variables:
            line = 0
            for other in range(network.lines):
                if state.sizes[other] < state.sizes[line]:
                    line = other
            if 0 < state.sizes[line] < SETTLED:
                _place(network, state, _gentlest(network, state, line))
                continue
        if state.counters[DEPTH] == network.variables:
            state.counters[SOLUTIONS] += 1
            for depth in range(network.variables):
                state.solution[depth] = state.path[depth]
            if not counting:
                return True
        if state.counters[DEPTH] == 0:
            return True
        _take_back(network, state)
    return False
