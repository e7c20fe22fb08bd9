"""A small graph is drawn, and a large one summed up."""

import cmath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from queenslab import Picture

MOST_VERTICES_LISTED = 25
MOST_VERTICES_DRAWN = 64
MOST_EDGES_DRAWN = 320
_SHOWN = 12
"""How many colours a summary has, and how many vertices of each."""
_FILLS = ("#56b4e9", "#e69f00", "#2fbf96", "#f0e442", "#dd8fba", "#ef7a45", "#bbb")
"""Okabe and Ito's colours, lightened to carry black numbers."""
_RADIUS = 11
_STEPS = 100

Edges = Sequence[tuple[int, int]]


def drawn(n: int, edges: Edges, colours: int | None, solution: Sequence[int] | None) -> Picture:
    if colours is None and solution:
        colours = max(solution) + 1
    counts = (
        (n, "vertex", "vertices"),
        (len(edges), "edge", "edges"),
        (colours, "colour", "colours"),
    )
    size = ", ".join(f"{x:,} {one if x == 1 else many}" for x, one, many in counts if x is not None)
    lines = _table(n, edges, solution) if n <= MOST_VERTICES_LISTED else _summary(solution or ())
    picture = Picture.of_text("\n".join([size, *lines]))
    if n > MOST_VERTICES_DRAWN or len(edges) > MOST_EDGES_DRAWN:
        return picture
    return Picture(picture.text, _svg(n, edges, solution, size))


def _table(n: int, edges: Edges, solution: Sequence[int] | None) -> Iterator[str]:
    yield "vertex  colour  neighbours" if solution else "vertex  neighbours"
    for vertex in range(n):
        others = sorted(a + b - vertex for a, b in edges if vertex in (a, b))
        colour = f"{solution[vertex]:>8}" if solution else ""
        yield f"{vertex:>6}{colour}  {' '.join(map(str, others))}".rstrip()


def _summary(solution: Sequence[int]) -> Iterator[str]:
    members = defaultdict(list)
    for vertex, colour in enumerate(solution):
        members[colour].append(str(vertex))
    for colour, vertices in sorted(members.items())[:_SHOWN]:
        rest = f" and {len(vertices) - _SHOWN:,} more" if len(vertices) > _SHOWN else ""
        yield f"colour {colour}: {' '.join(vertices[:_SHOWN])}{rest}"
    if len(members) > _SHOWN:
        yield f"and {len(members) - _SHOWN:,} more in use"


def _svg(n: int, edges: Edges, solution: Sequence[int] | None, size: str) -> str:
    side = round(4 * _RADIUS + 62 * max(n - 1, 1) ** 0.5)
    at = _layout(n, edges, side - 4 * _RADIUS)
    parts = []
    for a, b in edges:
        rim = cmath.rect(_RADIUS, cmath.phase(at[b] - at[a]))
        start, end = at[a] + rim, at[b] - rim
        parts.append(f"M{start.real:.0f} {start.imag:.0f}L{end.real:.0f} {end.imag:.0f}")
    parts = [f'<path d="{"".join(parts)}" stroke="currentColor" opacity=".55"/>']
    for vertex, point in enumerate(at):
        fill, colour = (_fill(solution[vertex]), solution[vertex]) if solution else ("#ddd", None)
        parts.append(
            f'<g transform="translate({point.real:.0f} {point.imag:.0f})">'
            + ("" if colour is None else f"<title>colour {colour}</title>")
            + f'<circle r="{_RADIUS}" fill="{fill}" stroke="currentColor"/>'
            f'<text y="4" fill="#000">{vertex}</text></g>'
        )
    return (
        f'<svg viewBox="{-side / 2} {-side / 2} {side} {side}" width="{side}" role="img" '
        'style="max-width:100%;height:auto" font-size="11" font-family="sans-serif" '
        f'text-anchor="middle"><title>{size}</title>{"".join(parts)}</svg>'
    )


def _fill(colour: int) -> str:
    return _FILLS[colour] if colour < len(_FILLS) else f"hsl({colour * 137.5 % 360:.0f},80%,78%)"


def _layout(n: int, edges: Edges, side: float) -> list[complex]:
    """Fruchterman and Reingold's method in a square about 0: edges pull, and vertices push."""
    at = [cmath.rect(side / 2, cmath.tau * vertex / n) for vertex in range(n)]
    room = side / n**0.5
    pull = 1.5 / max(1, len(edges) / n) / room
    for step in range(_STEPS):
        forces = [-point * 0.9 for point in at]
        for a, b in combinations(range(n), 2):
            gap = at[a] - at[b] or 1
            # The second term keeps the discs apart, however hard the edges pull.
            push = gap * (0.3 * (room / abs(gap)) ** 2 + 3 * (3 * _RADIUS / abs(gap)) ** 6)
            forces[a], forces[b] = forces[a] + push, forces[b] - push
        for a, b in edges:
            tug = (at[a] - at[b]) * abs(at[a] - at[b]) * pull
            forces[a], forces[b] = forces[a] - tug, forces[b] + tug
        reach = room * (1 - step / _STEPS) ** 2
        at = [p + f * min(0.2, reach / (abs(f) or 1)) for p, f in zip(at, forces, strict=True)]
    xs, ys = _spread([p.real for p in at], side), _spread([p.imag for p in at], side)
    return list(map(complex, xs, ys))


def _spread(positions: list[float], side: float) -> list[float]:
    low, high = min(positions), max(positions)
    return [(x - (low + high) / 2) * side / max(high - low, _RADIUS) for x in positions]
