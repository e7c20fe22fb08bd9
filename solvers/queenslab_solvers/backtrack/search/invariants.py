"""What always holds in the general search. Only the checked mode compiles and calls these.

Each message states one invariant. The other kernels state theirs where they hold.
"""

from queenslab_solvers.backtrack.compiling.bits import popcount
from queenslab_solvers.backtrack.compiling.jit import inlined
from queenslab_solvers.backtrack.network.links import Network, span
from queenslab_solvers.backtrack.network.state import SETTLED, State
from queenslab_solvers.backtrack.packed.packing import OPEN, SLOTS, Pack


@inlined
def check_network(network: Network) -> None:
    padding = len(network.starts) - 2
    assert network.variables <= network.lines <= padding, "variables are lines, and lines groups"
    assert network.starts[padding] == network.starts[padding + 1], "the padding group is empty"
    links = 0
    for literal in range(len(network.groups)):
        assert network.groups[literal, 0] < network.variables, "a literal's variable comes first"
        for group in network.groups[literal]:
            links += group != padding
    assert links == network.starts[padding], "each link runs in both directions"
    for group in range(padding):
        for at in span(network.starts, group):
            literal = network.literals[at]
            assert _memberships(network, literal, group) == 1, "a literal knows its groups, once"


@inlined
def check_state(network: Network, state: State) -> None:
    status, dead = state.status[0], 0
    assert 0 <= status.floor <= status.depth <= network.variables, "it stays above its floor"
    for live in state.live:
        dead += not live
    assert dead == status.killed, "the trail is as long as there are dead literals"
    for at in range(status.killed):
        assert not state.live[state.trail[at]], "the trail holds the dead"
    for group in range(len(state.sizes) - 1):
        size = placed = 0
        for at in span(network.starts, group):
            size += state.live[network.literals[at]]
        for depth in range(status.depth):
            placed += _memberships(network, state.path[depth].literal, group)
        assert placed == 0 or (placed == 1 and size == 0), "a placement kills all in its groups"
        assert state.sizes[group] == size + placed * SETTLED, "a size counts the live literals"


@inlined
def check_solution(network: Network, state: State) -> None:
    for group in range(len(state.sizes) - 1):
        placed = 0
        for literal in state.solution:
            placed += _memberships(network, literal, group)
        assert placed == 1 or (placed == 0 and group >= network.lines), "a solution fits each group"


@inlined
def check_pack(network: Network, state: State, pack: Pack) -> None:
    for line in range(network.lines):
        if state.sizes[line] < SETTLED:
            lane, size = pack.lane_of[line], state.sizes[line]
            assert size > 0, "a subtree with an empty line is not packed"
            assert pack.nodes[lane] & OPEN, "an open line has an open lane"
            assert popcount(pack.nodes[lane]) == size + 1, "a lane has a bit for each live literal"
            for slot in range(lane * SLOTS, lane * SLOTS + size):
                literal = pack.literals[slot]
                assert state.live[literal], "a slot holds a live literal"
                assert _memberships(network, literal, line), "a slot holds one of its own line"
                assert pack.survivors[pack.rows[slot] + lane] == 0, "a placement closes its lanes"


@inlined
def _memberships(network: Network, literal: int, group: int) -> int:
    count = 0
    for own in network.groups[literal]:
        count += own == group
    return count
