"""Weights for a node's groups from matchings, which reach boards too large for the relaxation.

A solution gives each variable a column of its own, a sum of its own, and so on for each kind of
group. From a largest matching, let each group point to those that its variable could move to. A
group weighs the more, the further downstream it is of a free one. Then a variable that is left
over makes the weights refute (Hall), and a move that cannot be paid back is struck out (Régin).
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching

from queenslab_solvers.backtrack.arguments.weights import Node
from queenslab_solvers.backtrack.network.state import Reals


def matching_work(literals: int) -> int:
    """The estimated work of a matching with one kind of group."""
    return 150_000 + 30 * literals


def by_matching(node: Node) -> Iterator[Reals]:
    """Propose weights from a largest matching, once for each kind of group."""
    hub = len(node.groups)  # The padding's number, which is free as well.
    for kind in node.columns[1:]:
        bound = ~np.isin(node.columns[0], node.columns[0][kind == hub])
        variables, groups = node.columns[0][bound], kind[bound]
        links = csr_array((np.ones(len(groups)), (variables, groups)), (node.variables, hub))
        matched = maximum_bipartite_matching(links, perm_type="column")
        # The hub leads to every group, and each free one leads back to it.
        free, moves = np.setdiff1d(np.arange(hub), matched), matched[variables] >= 0
        sources = np.concatenate([matched[variables[moves]], np.full(hub, hub), free])
        targets = np.concatenate([groups[moves], np.arange(hub), np.full(len(free), hub)])
        graph = csr_array((np.ones(len(sources)), (sources, targets)), (hub + 1, hub + 1))
        # SciPy numbers the components from downstream up.
        labels = connected_components(graph, connection="strong")[1]
        ranks = labels[hub] - labels[:hub]
        # A power of two on top keeps them whole when they are scaled. It falls on a variable,
        # whose weight is mended anyway.
        ranks[0] = 1 << int(hub).bit_length()
        yield ranks.astype(np.float64)
