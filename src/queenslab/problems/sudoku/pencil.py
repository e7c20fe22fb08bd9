"""Pencil marks, up to side 9: each cell as its candidates, such as `168` or `1....6.8.`"""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from queenslab.formats.grid_rows import Row, grids, is_rule
from queenslab.formats.lines import Line, is_comment, is_heading
from queenslab.problems.sudoku.boxes import Written
from queenslab.problems.sudoku.reader import DECORATION, folded

_SIDES = (4, 6, 8, 9)
_DIGITS = "123456789"


def shows(lines: list[Line], expected: bool) -> bool:
    """Whether they begin with a whole puzzle that cannot be meant as clues.

    Unless marks are `expected`, each cell's must be in order: `534678912` is rather a row.
    """
    texts = (x for _, x in lines if not (is_comment(x) or is_rule(x) or is_heading(x)))
    rows = [_cells(text) or [] for text in islice(texts, max(_SIDES))]
    if not rows or not rows[0]:
        return False
    n = len(rows[0]) if len(rows[0]) in _SIDES else 1  # The lines of one puzzle.
    if len(rows) < n or any(len(row) != len(rows[0]) for row in rows[:n]):
        return False
    cells = [cell for row in rows[:n] for cell in row]
    in_order = expected or all(list(x) == sorted(x) for x in cells if x[:1] != "u")
    # Below side 9, a sparse puzzle of clues may look like marks that leave a cell none.
    return in_order and any(len(x) > 1 for x in cells) and (len(cells) == 81 or "" not in cells)


def read(lines: Iterator[Line]) -> Iterator[Written]:
    """A cell with one candidate is a clue. So is `u5`, which a player has entered."""
    parsed = ((_cells(line.text) or [], line) for line in lines)
    for is_whole, group in groupby(parsed, lambda pair: len(pair[0]) > max(_SIDES)):
        if is_whole:
            yield from (_written(folded(Row(line.number, cells))) for cells, line in group)
        else:
            rows = (line for _, line in group)
            yield from map(_written, grids(rows, _cells, "cells with pencil marks"))


def _written(rows: list[Row]) -> Written:
    marks = [[cell.lstrip("u") for cell in row.cells] for row in rows]
    grid = [[int(cell) if len(cell) == 1 and cell != "." else 0 for cell in row] for row in marks]
    candidates = [
        (r, c, list(map(int, cell)))
        for r, row in enumerate(marks)
        for c, cell in enumerate(row)
        if len(cell) != 1
    ]
    return Written(rows, grid, candidates)


def _cells(text: str) -> list[str] | None:
    """Those of a row or a whole puzzle. A cell with no candidate is "", and an unmarked one "."."""
    if is_comment(text) or is_rule(text) or len(text) > 10_000:
        return None
    words = DECORATION.sub(" ", re.split(r"#|:|\s[A-Za-z]{2}", text)[0]).split()
    for signs in "".join(words), *words[:1]:  # A solution may follow the first word.
        for power, n in ((power, n) for power in (3, 2) for n in _SIDES):
            fits = len(signs) == n**power and (power == 3 or len(signs) == len("".join(words)))
            if fits and all(x in ".0-_" or x == _DIGITS[i % n] for i, x in enumerate(signs)):
                cells = [re.sub("[^1-9]", "", signs[i : i + n]) for i in range(0, len(signs), n)]
                if "" not in cells or n == 9 or power == 2:
                    return cells
    n = 9 if len(words) == 81 else len(words)
    listed = re.compile(f"[.0]|u?[1-{min(n, 9) or 1}]+")
    if n in _SIDES and all(listed.fullmatch(x) and len(set(x)) == len(x) for x in words):
        return [word.replace("0", ".") for word in words]
    return None
