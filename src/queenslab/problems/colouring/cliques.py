"""Covering a graph's edges with cliques."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

MOST_EDGES_SHARED = 20_000
"""In a larger graph no two cliques share an edge, which keeps the model as small as the graph."""


def cliques(edges: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Grow one from each edge that is in none so far, taking the vertices of high degree first."""
    vertices = [vertex for vertex, _ in Counter(chain.from_iterable(edges)).most_common()]
    rank = {vertex: i for i, vertex in enumerate(vertices)}
    uncovered: list[set[int]] = [set() for _ in vertices]
    for a, b in edges:
        uncovered[rank[a]].add(rank[b])
        uncovered[rank[b]].add(rank[a])
    usable = list(map(set.copy, uncovered)) if len(edges) <= MOST_EDGES_SHARED else uncovered
    for first, others in enumerate(uncovered):
        for second in sorted(others):
            if second not in others:
                continue
            clique, common = [first, second], usable[first] & usable[second]
            while common:
                clique.append(min(common & others or common))
                common &= usable[clique[-1]]
            for member in clique:
                uncovered[member].difference_update(clique)
            yield sorted(vertices[member] for member in clique)
