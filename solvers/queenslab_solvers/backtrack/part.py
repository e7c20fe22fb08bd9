"""A part of the search tree: what one thread works on.

Python holds it by a single reference. Passing its arrays one by one would take longer than most
searches do.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import types
from numba.experimental import structref

from queenslab.core.model import Integers
from queenslab_solvers.backtrack.invariants import check_network, check_state
from queenslab_solvers.backtrack.jit import CHECKED, allocating, inlined, kernel
from queenslab_solvers.backtrack.network import Indices, Network
from queenslab_solvers.backtrack.state import (
    ASIDE,
    State,
    kill,
    new_state,
    random_fraction,
    refute,
    undo,
)


class Part(structref.StructRefProxy):
    """Its fields can be read in kernels only."""

    network: Network
    values: Integers
    """Each literal's value."""
    images: Indices
    """Each literal's image under each symmetry of the instance."""
    state: State


@structref.register
class _PartType(types.StructRef):
    pass


structref.define_proxy(Part, _PartType, list(Part.__annotations__))
_make_part: Callable[..., Part] = Part

Tree = tuple[Part, int, int, int, bool]
"""The root, how many variables, lines and links it has, and whether all its groups are lines."""


@allocating
def whole_tree(network: Network, values: Integers, seed: int) -> Tree:
    if CHECKED:
        check_network(network)
    root = _make_part(network, values, np.empty((0, 0), np.uint32), new_state(network))
    root.state.status[0].random = seed
    is_exact_cover = network.lines == len(network.starts) - 2
    return root, network.variables, network.lines, network.groups.size, is_exact_cover


@kernel
def tree_of(network: Network, values: Integers, seed: int) -> Tree:
    return whole_tree(network, values, seed)


@kernel
def contents(part: Part) -> tuple[Network, State]:
    """The part's own arrays, for Python to look at."""
    return part.network, part.state


@kernel
def set_images(part: Part, images: Indices) -> None:
    part.images = images


@kernel
def strike(root: Part, literals: Indices) -> None:
    """Kill for good literals that are in no solution."""
    kill(root.network, root.state, literals)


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
            other = _make_part(part.network, part.values, part.images, new_state(part.network))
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
    network, state, status = part.network, part.state, part.state.status[0]
    status.floor = 0
    if status.depth:
        undo(network, state, status.floor)
    state.path[0].share = 1.0
    for line in range(network.lines):
        state.costs[line] *= 1 + 1e-6 * random_fraction(state)


@kernel
def standing(part: Part) -> int:
    """How many placements have not been undone."""
    return int(part.state.status[0].depth)


@kernel
def solution_values(part: Part) -> Integers:
    """Each variable's value in the part's first solution."""
    chosen = np.empty(part.network.variables, np.int64)
    for literal in part.state.solution:
        chosen[part.network.groups[literal, 0]] = part.values[literal]
    return chosen
