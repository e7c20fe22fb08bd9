"""The data files of other systems' models for queens and Sudoku: MiniZinc's and PyCSP3's."""

import re
from collections.abc import Iterator
from itertools import chain
from math import isqrt
from typing import Any

from queenslab.core.instance import Instance
from queenslab.errors import InputError, as_list, whole_number
from queenslab.formats.hints import Hints, Took
from queenslab.formats.lines import BadLine, Line, at_line
from queenslab.limits import MAX_BOARD_SIZE, MAX_CSV_SQUARES
from queenslab.problems.board import Square
from queenslab.problems.quasigroup.reader import Assigned, assignments, whole
from queenslab.problems.queens.notation import heading
from queenslab.problems.queens.param import is_statement
from queenslab.problems.queens.rules import Queens
from queenslab.problems.sudoku.boxes import named_shape, with_boxes
from queenslab.problems.sudoku.rules import SIDES, Shape, Sudoku

_GRID_KEYS = ("start", "puzzle", "clues", "grid", "board", "x")
_PUZZLE_KEYS = {"clues", "puzzle", "sudoku", "board"}
_REMARK_KEYS = {"name", "id", "solution", "difficulty"}
_TWO_WIDE = re.compile(r"\b(init|blocks)\s*+=\s*+array2d\([^,]*+,\s*+(?:1\.\.2|0\.\.1)\s*+,", re.I)
_LISTS = dict.fromkeys(_GRID_KEYS, max(SIDES) ** 2) | dict.fromkeys(
    ("init", "blocks"), 2 * MAX_CSV_SQUARES
)


def read_dzn(
    lines: Iterator[Line], problem: str | None, base: int | None, shape: Shape | None
) -> Iterator[Instance]:
    """As in a .param file, `init` counts from 0 and `blocks` from 1, unless `base` says."""
    paired: set[str] = set()

    def noting_pairs(line: Line) -> Line:
        paired.update(key.lower() for key in _TWO_WIDE.findall(line.text))
        return line

    first = heading(lines, lambda x: is_statement(x) or x.startswith("/*"), sizes=False)[1]
    expected = "n and blocks or init for queens, or S and start for a Sudoku"
    found = assignments(map(noting_pairs, chain([first], lines)), ["n", "s"], _LISTS, expected)
    for key in found.keys() & {"init", "blocks"} - paired:
        if len(found[key].values) > 2 and len(found[key].ends) < 3:
            cause = f"{key} must list pairs of a row and a column, as in [| 1, 1 | 2, 5 |]"
            raise BadLine(found[key].line, cause)
    grids = [key for key in found if key in _GRID_KEYS]
    if len(grids) > 1 or (("s" in found or grids) and found.keys() & {"init", "blocks"}):
        raise InputError(f"expected {expected}, found {', '.join(found)}")
    if grids:
        yield _sudoku(found, found[grids[0]], problem, shape)
    elif "n" in found and "s" not in found:
        n = found["n"].number("a size", MAX_BOARD_SIZE)
        queens = _squares(found.get("init"), n, base or 0)
        yield Queens(n, queens, _squares(found.get("blocks"), n, 1 if base is None else base))
    elif found:
        raise InputError(f"expected {expected}, found only {', '.join(found)}")


def _sudoku(
    found: dict[str, Assigned], grid: Assigned, problem: str | None, shape: Shape | None
) -> Sudoku:
    sides = {found["s"].number("a box's side", 5) ** 2} if "s" in found else set()
    if not sides and problem != Sudoku.problem:
        raise BadLine(grid.line, "with no S, this grid may be no Sudoku; give --problem sudoku")
    sides |= {found["n"].number("a side", max(SIDES))} if "n" in found else set()
    if len(sides := sides or {isqrt(len(grid.values)) or 1}) > 1:
        raise BadLine(grid.line, "expected the side of a box as S, or of the grid as N = S × S")
    rows = grid.square(sides.pop(), ("0", "_"))
    with at_line(grid.line):
        return with_boxes(Sudoku(rows), shape)


def _squares(listed: Assigned | None, n: int, base: int) -> list[Square]:
    squares = []
    for pair in listed.rows(2) if listed else ():
        numbers = [whole(*x, "a row or column", base, n - 1 + base) - base for x in pair]
        if len(numbers) != 2:
            raise BadLine(pair[0].number, "the last row has no column")
        squares.append((numbers[0], numbers[1]))
    return squares


def from_pycsp3(record: dict[str, Any], hints: Hints) -> Took | None:
    """Other programs save a Sudoku in the same way, under other keys."""
    keys, name = record.keys() - _REMARK_KEYS, record.get("name")
    if keys == {"n", "blocks"}:
        guess = None if "base" in hints.params else "PyCSP3 data, counted from 0"
        return Took(Queens(record["n"], blocked=_blocks(record, hints), name=name), guess=guess)
    keys.discard("n")
    if len(keys) != 1 or keys - _PUZZLE_KEYS or hints.problem not in (None, Sudoku.problem):
        return None
    n, rows = whole_number("n", record.get("n", 9), 1, max(SIDES)), record[key := keys.pop()]
    puzzle = Sudoku([[0] * n] * n if rows is None else as_list(key, rows), name=name)
    if "n" in record and n not in (puzzle.n, puzzle.box):
        raise InputError(f"n is {n}, but the clues have {puzzle.n} rows")
    if key == "board" and not hints.problem and max(map(max, puzzle.grid)) < 3:
        raise InputError('this may be no Sudoku; give --problem sudoku, or list the "queens"')
    return Took(
        with_boxes(puzzle, named_shape(hints.params.get("boxes"))), guess="a Sudoku in JSON"
    )


def _blocks(record: dict[str, Any], hints: Hints) -> list[Any]:
    n = whole_number("n", record["n"], 1, MAX_BOARD_SIZE)
    base = whole_number("--base", hints.params.get("base") or 0, 0, 1)
    try:
        return [
            [whole_number("blocks", x, base, n - 1 + base) - base for x in as_list("blocks", pair)]
            for pair in as_list("blocks", record["blocks"] or ())
        ]
    except InputError as error:
        raise InputError(f"{error}; --base says whether they count from 0 or 1") from None
