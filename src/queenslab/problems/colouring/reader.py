"""Graphs as DIMACS files, Matrix Market files, adjacency matrices and lists of edges."""

import io
import re
from collections.abc import Iterator
from itertools import dropwhile

from queenslab import BadLine, InputError, Line
from queenslab.errors import setting
from queenslab.formats.format import ReadOptions
from queenslab.formats.grid_rows import numeric_grids
from queenslab.formats.lines import Passage, number_rows, whole

MAX_VERTICES = 100_000
MAX_EDGES = 1_000_000
MAX_CHOICES = 2_000_000
"""Vertices times colours."""

_TWO_NUMBERS = r"[\s,;]++([0-9]{1,18})[\s,;]++([0-9]{1,18})[\s,;]*+(?:[#%].*|c\s.*)?$"
_HEADER = re.compile(rf"p[\s,;]++(?:edges?|col){_TWO_NUMBERS}", re.I)
_EDGE = re.compile(f"e{_TWO_NUMBERS}", re.I)
_COMMENT = re.compile(rf"c|[\s,;\x1a]*+$|n{_TWO_NUMBERS}", re.I)
"""An `n` line has a vertex's weight, which has no bearing on a colouring."""

Edges = list[tuple[int, int]]


def check_size(n: int, edges: int, colours: int) -> None:
    if not 1 <= n <= MAX_VERTICES:
        raise InputError(f"n: expected 1 to {MAX_VERTICES:,} vertices, found {n:,}")
    if edges > MAX_EDGES:
        raise InputError(f"too many edges; the limit is {MAX_EDGES:,}")
    if not 1 <= colours <= MAX_CHOICES // n:
        most = f"{MAX_CHOICES // n:,} for {n:,} vertices"
        raise InputError(f"colours: expected 1 to {most}, found {colours:,}")


def graphs(lines: Iterator[Line]) -> Iterator[tuple[int, Edges]]:
    """Each DIMACS graph's number of vertices, and its edges. Each `p` line starts a graph."""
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
        elif sizes := _HEADER.match(text):
            if header:
                yield n, _all_there(edges, stated, header)
            n, stated, header, edges = int(sizes[1]), int(sizes[2]), line.number, []
            check_size(n, stated // 2, 1)
        elif re.match(r"p\s+band\b", text):
            raise InputError("this is bandwidth colouring, whose distances are not built in")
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


def is_banner(line: Line) -> bool:
    return line.text.lower().startswith("%%matrixmarket")


def matrix_market(lines: Iterator[Line], options: ReadOptions) -> Iterator[tuple[int, Edges]]:
    """An entry that is not zero is an edge. The diagonal is no part of a matrix's graph."""
    from scipy.io import mminfo, mmread

    kept = dropwhile(lambda x: not is_banner(x) and (x.is_comment or x.is_heading), lines)
    text = Passage(x for x in kept if is_banner(x) or not x.is_comment).text
    data = f"{text.lstrip()}\n".encode(errors="replace")
    try:
        n, columns, entries = mminfo(io.BytesIO(data))[:3]
        if n != columns:
            raise InputError(f"a graph's matrix is square, and this is {n} × {columns}")
        check_size(n, entries // 2, 1)
        ends = mmread(io.BytesIO(data)).nonzero()
    except (ValueError, OverflowError) as error:
        raise InputError(f"cannot read this Matrix Market file: {error}") from None
    yield n, [(a, b) for a, b in zip(*(x.tolist() for x in ends), strict=True) if a != b]


def adjacency(lines: Iterator[Line], options: ReadOptions) -> Iterator[tuple[int, Edges]]:
    for rows in numeric_grids(lines):
        cells = ((a, b, x) for a, row in enumerate(rows) for b, x in enumerate(row.cells))
        marked = ((a, b, x) for a, b, x in cells if x not in "0.")
        yield len(rows), [(a, b) for a, b, x in marked if whole(rows[a].number, x, "a cell", 0, 1)]


def edge_list(lines: Iterator[Line], options: ReadOptions) -> Iterator[tuple[int, Edges]]:
    """Unless their number is given, the vertices are those that the edges name."""
    stated, rows = number_rows(lines, MAX_EDGES)
    for line, numbers in rows:
        if len(numbers) != 2:
            raise BadLine(line, "expected an edge's two vertices; write their number as n = 6")
    (line, (a, b)), named = rows[0], {x for _, numbers in rows for x in numbers}
    if not stated and 0 < b == len(rows) - 1 and all(max(x) <= a for _, x in rows[1:]):
        cause = "this line could be an edge, or the numbers of vertices and edges"
        raise BadLine(line, f"{cause}; write n = VERTICES above it, or in its place")
    n, base = stated or options.size, options.base
    if base is None and n and 0 < min(named) <= max(named) < n:
        bases = f"{setting('base', 0)} or {setting('base', 1)}"
        raise BadLine(line, f"the vertices could count from 0 or from 1; give {bases}")
    base = min(*named, 1) if base is None else base
    if not n and len(named) != max(named) + 1 - base:
        raise BadLine(
            line, f"some numbers are in no edge; give {setting('n')} for the number of vertices"
        )
    n = n or len(named)
    ends = ([whole(x, str(v), "a vertex", base, n - 1 + base) - base for v in e] for x, e in rows)
    yield n, [(a, b) for a, b in ends]
