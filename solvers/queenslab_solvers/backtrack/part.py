"""A part of the search tree, with the room to search it: what one thread works on.

Python holds it by a single reference. Making and passing its thirty arrays one by one would take
longer than most searches do.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import types
from numba.experimental import structref

from queenslab.core.model import Integers
from queenslab_solvers.backtrack.choice import Survey, new_survey
from queenslab_solvers.backtrack.invariants import check_network, check_state
from queenslab_solvers.backtrack.jit import CHECKED, allocating, inlined, kernel
from queenslab_solvers.backtrack.network import Indices, Network, new_network
from queenslab_solvers.backtrack.packing import Pack, new_pack
from queenslab_solvers.backtrack.state import ASIDE, State, new_state, random_fraction, refute, undo


class Part(structref.StructRefProxy):
    """Its fields can be read in kernels only."""

    network: Network
    images: Indices
    """Each literal's image under each symmetry of the instance."""
    state: State
    survey: Survey
    pack: Pack


@structref.register
class _PartType(types.StructRef):
    pass


structref.define_proxy(Part, _PartType, list(Part.__annotations__))
_make_part: Callable[..., Part] = Part


@allocating
def _at_root(network: Network, images: Indices) -> Part:
    return _make_part(network, images, new_state(network), new_survey(network), new_pack(network))


@kernel
def whole_tree(
    domains: Integers,
    values: Integers,
    scopes: Integers,
    members: Integers,
    offsets: Integers,
    images: Indices,
    seed: int,
    patience: int,
    pack_below: int,
) -> Part:
    """For all-different alone, on values that lie close together."""
    network = new_network(domains, values, scopes, members, offsets)
    return tree_of(network, images, seed, patience, pack_below)


@kernel
def tree_of(network: Network, images: Indices, seed: int, patience: int, pack_below: int) -> Part:
    part = _at_root(network, images)
    status = part.state.status[0]
    status.random, status.pack_below = seed, pack_below
    status.hard_after = patience * part.network.lines
    if CHECKED:
        check_network(part.network)
    return part


@kernel
def set_aside(part: Part, lines: Integers) -> None:
    for line in lines:
        part.state.costs[line] = ASIDE


@kernel
def split(part: Part) -> Part | None:
    """Hand over the other choices of the topmost level that has any."""
    status = part.state.status[0]
    for depth in range(status.floor, status.depth):
        if part.state.path[depth].choices > 1:
            other = _at_root(part.network, part.images)
            ours, theirs = part.state, other.state
            _copy(ours.status, theirs.status)
            _copy(ours.path, theirs.path)
            _copy(ours.live, theirs.live)
            _copy(ours.sizes, theirs.sizes)
            _copy(ours.trail, theirs.trail)
            _copy(ours.costs, theirs.costs)
            refute(part.network, theirs, part.images, depth)
            theirs.status[0].floor, theirs.status[0].solutions = depth, 0
            status.floor = depth + 1
            if CHECKED:
                check_state(part.network, theirs)
                assert not theirs.live[ours.path[depth].literal], "two parts share no subtree"
            return other
    return None


@inlined
def _copy(source: Any, target: Any) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def restart(part: Part) -> None:
    """Go back to the root of the whole tree, and break ties between lines in a new way."""
    network, state = part.network, part.state
    if state.status[0].depth:
        undo(network, state, 0)
    state.status[0].floor, state.path[0].share = 0, 1.0
    for line in range(network.lines):
        state.costs[line] *= 1 + 1e-6 * random_fraction(state)


@kernel
def standing(part: Part) -> int:
    """How many placements have not been undone."""
    return int(part.state.status[0].depth)


@kernel
def solution_values(part: Part, values: Integers) -> Integers:
    """Each variable's value in the part's first solution."""
    chosen = np.empty(part.network.variables, np.int64)
    for literal in part.state.solution:
        chosen[part.network.groups[literal, 0]] = values[literal]
    return chosen
