"""DIMACS `.col` files: `p edge VERTICES EDGES`, then `e A B` for each edge, counting from 1."""

import re
from collections.abc import Iterator

from queenslab import BadLine, InputError, Line

MAX_VERTICES = 100_000
MAX_EDGES = 1_000_000
MAX_CHOICES = 2_000_000
"""Vertices times colours."""

_TWO_NUMBERS = r"[\s,;]++([0-9]{1,18})[\s,;]++([0-9]{1,18})[\s,;]*+(?:[#%].*|c\s.*)?$"
HEADER = re.compile(rf"p[\s,;]++(?:edges?|col){_TWO_NUMBERS}", re.I)
_EDGE = re.compile(f"e{_TWO_NUMBERS}", re.I)
_COMMENT = re.compile(r"c|[\s,;\x1a]*+$", re.I)

Edges = list[tuple[int, int]]


def check_size(n: int, edges: int, colours: int) -> None:
    if not 1 <= n <= MAX_VERTICES:
        raise InputError(f"n: expected 1 to {MAX_VERTICES:,} vertices, found {n:,}")
    if edges > MAX_EDGES:
        raise InputError(f"too many edges; the limit is {MAX_EDGES:,}")
    if not 1 <= colours <= MAX_CHOICES // n:
        most = f"{MAX_CHOICES // n:,} for {n:,} vertices"
        raise InputError(f"colours: expected 1 to {most}, found {colours:,}")


def graphs(lines: Iterator[Line], colours: int) -> Iterator[tuple[int, Edges]]:
    """Each graph's number of vertices, and its edges. Another `p` line starts another graph."""
    n = stated = header = 0
    edges: Edges = []
    for line in lines:
        text = line.text.strip()
        if header and (edge := _EDGE.match(text)):
            a, b = int(edge[1]), int(edge[2])
            if not (1 <= a <= n and 1 <= b <= n):
                raise InputError(f"the edge {a} {b} is outside the vertices 1..{n}")
            edges.append((a - 1, b - 1))
            if len(edges) > 2 * stated:
                raise _miscounted(header, stated, "more")
        elif sizes := HEADER.match(text):
            if header:
                yield n, _all_there(edges, stated, header)
            n, stated, header, edges = int(sizes[1]), int(sizes[2]), line.number, []
            check_size(n, stated // 2, colours)
        elif not (_COMMENT.match(text) or line.is_comment or (not header and _is_title(line))):
            expected = "an edge such as `e 1 2`" if header else "`p edge VERTICES EDGES`"
            raise InputError(f"expected {expected}, found {text[:30]!r}")
    if header:
        yield n, _all_there(edges, stated, header)


def _is_title(line: Line) -> bool:
    return line.is_heading and not re.match(r"[pe]\s", line.text, re.I)


def _all_there(edges: Edges, stated: int, header: int) -> Edges:
    """Published files count and list an edge once or twice, and their results ignore loops."""
    distinct = {(a, b) if a < b else (b, a) for a, b in edges}
    if stated not in (len(edges), len(distinct), 2 * len(distinct)):
        raise _miscounted(header, stated, f"{len(edges):,}")
    return [(a, b) for a, b in distinct if a != b]


def _miscounted(header: int, stated: int, found: str) -> BadLine:
    return BadLine(header, f"this line promises {stated:,} edges, but the file lists {found}")
