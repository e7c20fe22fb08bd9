"""Two searches that look for a solution beside the exhaustive one, each with its own restarts.

Either may also run out of tree, which proves that there is none.
"""

from collections.abc import Iterator

import numpy as np

from queenslab_solvers.backtrack.arguments.relaxation import share_of, step_work, to_most_entropy
from queenslab_solvers.backtrack.arguments.weights import Node
from queenslab_solvers.backtrack.compiling.jit import kernel
from queenslab_solvers.backtrack.guessing.beliefs import advance_guided
from queenslab_solvers.backtrack.network.state import Reals, place, undo
from queenslab_solvers.backtrack.search.choice import AUTO, LOWEST, first_choice
from queenslab_solvers.backtrack.search.descent import (
    UNDECIDED,
    Report,
    backtrack,
    begin_slice,
    end_slice,
    examine,
)
from queenslab_solvers.backtrack.search.lookahead import advance_hard
from queenslab_solvers.backtrack.search.subtree import Subtree, contents, restart

GROWTH = 1.1
"""Each attempt is so much longer than the last."""
GUIDED_CUTOFF = 6
"""The placements for each variable in the first guided attempt."""
DIVE_CUTOFF = 30
"""The failures in the first dive."""
ENDGAME_LITERALS, ENDGAME_WORK = 250, 300_000
"""A dive gives a node with so few live literals to the exhaustive search, for so much work."""
NOISE = 0.2
"""By this much of itself, chance may raise a literal's share in a dive."""

# What `_steer` can be told besides a literal.
STAY, FAIL = -1, -2


def guided(root: Subtree, work: int) -> Iterator[Report]:
    """Follow belief propagation, in slices of so much work."""
    network, _ = contents(root)
    messages, cutoff = np.ones(network.groups.shape), GUIDED_CUTOFF * network.variables + 1.0
    while True:
        left = int(cutoff := cutoff * GROWTH)
        while left > 0:
            yield (report := advance_guided(root, messages, work, left))
            left -= report[2]
        restart(root)


def dives(root: Subtree, seed: int) -> Iterator[Report]:
    """Solve the relaxation at every node, for boards that are only just solvable."""
    network, state = contents(root)
    chance, status = np.random.default_rng(seed), state.status[0]
    weights, cutoff, failures = np.ones(len(state.sizes)), float(DIVE_CUTOFF), 0
    yield _steer(root, 0, STAY)
    while True:
        depth, move = int(status["depth"]), STAY
        if len(state.live) - status["killed"] <= ENDGAME_LITERALS:
            status["floor"] = depth
            over, solutions, *effort = advance_hard(root, AUTO, False, 400, ENDGAME_WORK, 1 << 62)
            yield solutions > 0, solutions, *effort  # type: ignore[misc]
            status["floor"], move = 0, FAIL if over else STAY
            yield _steer(root, depth, move)
        if move == STAY:
            node = Node(network, state)
            work = int(step_work(len(node.groups), *node.columns.shape[::-1]))
            for found in to_most_entropy(node, weights[node.groups]):
                yield False, 0, 0, work, 0.0
                if node.argument(found).refutes:
                    move = FAIL
                    break
            else:
                weights[node.groups] = found
                move = _choice(node, share_of(node.loads(found)), chance)
            yield _steer(root, int(status["depth"]), move)
        if (failures := failures + (move == FAIL)) >= cutoff:
            cutoff, failures = cutoff * GROWTH, 0
            restart(root)
            weights[:] = 1
            yield _steer(root, 0, STAY)


def _choice(node: Node, shares: Reals, chance: np.random.Generator) -> int:
    """The likeliest literal of the line whose shares are the most concentrated."""
    shares = shares * (1 + NOISE * chance.random(len(shares)))
    squares = np.tile(shares**2, len(node.columns))
    line = np.bincount(node.columns.ravel(), squares)[: node.lines].argmax()
    return int(node.literals[(shares * (node.columns == line).any(axis=0)).argmax()])


@kernel
def _steer(subtree: Subtree, depth: int, move: int) -> Report:
    """Go up to `depth`, make the move, and go on as far as the next choice."""
    network, images, state = subtree.network, subtree.images, subtree.state
    over, before = False, begin_slice(state, 0)
    if depth < state.status[0].depth:
        undo(network, state, depth)
    if move >= 0:
        place(network, state, move, network.groups[move, 0])
    while not over:
        line, found = (0, 0) if move == FAIL else examine(network, state, AUTO)
        if found != UNDECIDED:
            over, move = backtrack(network, state, images, False, found), STAY
        elif state.sizes[line] == 1:
            place(network, state, first_choice(network, state, state.costs, line, LOWEST), line)
        else:
            break
    return end_slice(network, state, over, before, 0)
