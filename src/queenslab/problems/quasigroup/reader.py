"""Latin squares: CSPLib's `.dzn` and `.param` files, `.pls` files, and bare grids."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from queenslab import BadLine, InputError, Line
from queenslab.errors import setting
from queenslab.formats.format import Opening, ReadOptions
from queenslab.formats.grid_rows import numeric_grids
from queenslab.formats.lines import first_lines, whole
from queenslab.formats.statements import Statements, keys_in

MAX_ORDER = 128

_ORDER = re.compile(r"order[\s,;:=]*+([0-9]{1,18})[\s,;]*+", re.I)
_CELL = re.compile(r'[^\s,;"]+')


def fits_pls(opening: Opening) -> bool:
    """`order 9` alone may be the title of another problem's grid."""
    is_known = opening.options.problem or any("-1" in _cells(text) for text in opening.texts)
    return bool(is_known) and any(map(_ORDER.fullmatch, opening.head))


def fits_statements(opening: Opening) -> bool:
    """A Sudoku states `S` as well."""
    return keys_in(opening) & {"start", "s"} == {"start"}


def grids(lines: Iterator[Line]) -> Iterator[list[list[int]]]:
    """Those of a `.pls` file, where −1 is a hole, or the one of `N` and `start`, where 0 is."""
    first = first_lines(lines)
    if keys_in(Opening(first, "", ReadOptions())) - {"order"}:
        file = Statements(chain(first, lines), ("n", "start"))
        return iter([file.square("start", file.number("n", 1, MAX_ORDER))])
    return _pls(chain(first, lines))


def latin(lines: Iterator[Line], options: ReadOptions) -> Iterator[list[list[int]]]:
    """Bare grids. A 0 is a hole, unless the symbols count from it."""
    for rows in numeric_grids(lines):
        n, signs = len(rows), {cell for row in rows for cell in row.cells}
        low = 0 if options.base == 0 else 1
        if options.base is None and "0" in signs and str(n) not in signs:
            crossing = [row.cells for row in rows], zip(*(row.cells for row in rows), strict=True)
            repeats = any(line.count("0") > 1 for line in chain(*crossing))
            if repeats != all(map(str.isdecimal, signs)):
                cause = (
                    f"0 could be a symbol or a hole; give {setting('base', 0)} if it is a symbol"
                )
                raise BadLine(rows[0].number, f"{cause}, or else {setting('base', 1)}")
            low = int(repeats)
        yield [[_symbol(row.number, x, n, low) for x in row.cells] for row in rows]


def _symbol(line: int, cell: str, n: int, low: int) -> int:
    return whole(line, cell, "a symbol", 0, n - 1 + low) + 1 - low if cell.isdecimal() else 0


def _pls(lines: Iterator[Line]) -> Iterator[list[list[int]]]:
    lines = (line for line in lines if not line.is_comment and _CELL.search(line.text))
    for line in lines:
        if stated := _ORDER.fullmatch(line.text.strip()):
            n = whole(line.number, stated[1], "an order", 1, MAX_ORDER)
            grid = [_pls_row(row, n) for row in islice(lines, n)]
            if len(grid) < n:
                raise InputError(f"the grid has {len(grid)} rows, expected {n}")
            if all(map(all, grid)) and any(row.count(1) > 1 for row in grid):
                cause = "0 seems to mark this grid's holes; write -1, and count symbols from 0"
                raise BadLine(line.number, cause)
            yield grid
        elif line.text.strip().isdecimal() or not line.is_heading:
            cause = f"expected `order N` to begin a grid, found {line.text[:30]!r}"
            raise BadLine(line.number, cause)


def _pls_row(line: Line, n: int) -> list[int]:
    cells = _cells(re.split("[#%]", line.text, maxsplit=1)[0])
    row = [whole(line.number, cell, "a hole (-1) or a symbol,", -1, n - 1) for cell in cells]
    if len(row) != n:
        count = f"over {MAX_ORDER}" if len(row) > MAX_ORDER else len(row)
        raise BadLine(line.number, f"row has {count} cells, expected {n}")
    return [symbol + 1 for symbol in row]


def _cells(text: str) -> list[str]:
    return [cell[0] for cell in islice(_CELL.finditer(text), MAX_ORDER + 1)]
