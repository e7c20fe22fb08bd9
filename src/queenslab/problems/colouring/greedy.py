"""An upper bound on the colours that a graph needs."""

from collections.abc import Sequence
from itertools import count


def greedy_colours(n: int, edges: Sequence[Sequence[int]]) -> int:
    """How many it takes to give each vertex the lowest colour left, by falling degree."""
    neighbours: list[list[int]] = [[] for _ in range(n)]
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    colours = [-1] * n
    for vertex in sorted(range(n), key=lambda v: -len(neighbours[v])):
        taken = {colours[other] for other in neighbours[vertex]}
        colours[vertex] = next(colour for colour in count() if colour not in taken)
    return max(colours) + 1
