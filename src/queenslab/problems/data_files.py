"""The data files of other systems' models for queens and Sudoku: MiniZinc's and PyCSP3's."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from queenslab.core.instance import Instance
from queenslab.errors import InputError, as_list, brief, whole_number
from queenslab.formats.hints import Hints, Took
from queenslab.formats.lines import BadLine, Line, at_line
from queenslab.limits import MAX_BOARD_SIZE, MAX_CSV_SQUARES
from queenslab.problems.board import Square
from queenslab.problems.quasigroup.reader import Assigned, assignments, whole
from queenslab.problems.queens.notation import heading
from queenslab.problems.queens.param import is_statement
from queenslab.problems.queens.rules import Queens
from queenslab.problems.sudoku.rules import SIDES, Sudoku

_GRID_KEYS = ("start", "puzzle", "clues", "grid", "board", "x")
_LISTS = dict.fromkeys(_GRID_KEYS, max(SIDES) ** 2) | dict.fromkeys(
    ("init", "blocks"), 2 * MAX_CSV_SQUARES
)


def read_dzn(lines: Iterator[Line], problem: str | None, base: int | None) -> Iterator[Instance]:
    """As in a .param file, `init` counts from 0 and `blocks` from 1, unless `base` says."""
    first = heading(lines, lambda x: is_statement(x) or x.startswith("/*"), sizes=False)[1]
    expected = "n and blocks or init for queens, or S and start for a Sudoku"
    found = assignments(chain([first], lines), ["n", "s"], _LISTS, expected)
    grids = [key for key in found if key in _GRID_KEYS]
    if len(grids) > 1 or (("s" in found or grids) and found.keys() & {"init", "blocks"}):
        raise InputError(f"expected {expected}, found {', '.join(found)}")
    if grids:
        yield _sudoku(found, found[grids[0]], problem)
    elif "n" in found and "s" not in found:
        n = found["n"].number("a size", MAX_BOARD_SIZE)
        queens = _squares(found.get("init"), n, base or 0)
        yield Queens(n, queens, _squares(found.get("blocks"), n, 1 if base is None else base))
    elif found:
        raise InputError(f"expected {expected}, found only {', '.join(found)}")


def _sudoku(found: dict[str, Assigned], grid: Assigned, problem: str | None) -> Sudoku:
    sides = {found["s"].number("a box's side", 5) ** 2} if "s" in found else set()
    if not sides and problem != Sudoku.problem:
        raise BadLine(grid.line, "with no S, this grid may be no Sudoku; give --problem sudoku")
    sides |= {found["n"].number("a side", max(SIDES))} if "n" in found else set()
    if len(sides) != 1:
        raise BadLine(grid.line, "expected the side of a box as S, or of the grid as N = S × S")
    rows = grid.square(sides.pop(), ("0", "_"))
    with at_line(grid.line):
        return Sudoku(rows)


def _squares(listed: Assigned | None, n: int, base: int) -> list[Square]:
    squares = []
    for pair in listed.rows(2) if listed else ():
        numbers = [whole(*x, "a row or column", base, n - 1 + base) - base for x in pair]
        if len(numbers) != 2:
            raise BadLine(pair[0].number, "the last row has no column")
        squares.append((numbers[0], numbers[1]))
    return squares


def from_pycsp3(record: dict[str, Any], hints: Hints) -> Took | None:
    if record.keys() == {"n", "blocks"}:
        n = whole_number("n", record["n"], 1, MAX_BOARD_SIZE)
        base = whole_number("--base", hints.params.get("base") or 0, 0, 1)
        try:
            blocks = [
                [whole_number("blocks", x, base, n - 1 + base) - base for x in as_list("blocks", y)]
                for y in as_list("blocks", record["blocks"] or ())
            ]
        except InputError as error:
            raise InputError(f"{error}; --base says whether they count from 0 or 1") from None
        guess = None if "base" in hints.params else "PyCSP3 data, counted from 0"
        return Took(Queens(n, blocked=blocks), guess=guess)  # type: ignore[arg-type]
    if record.keys() - {"n"} == {"clues"} and hints.problem in (None, Sudoku.problem):
        n = whole_number("n", record.get("n", 9), 1, max(SIDES))
        puzzle = Sudoku([[0] * n] * n if record["clues"] is None else record["clues"])
        if "n" in record and n not in (puzzle.n, puzzle.box):
            raise InputError(f"n is {brief(n)}, but the clues have {puzzle.n} rows")
        return Took(puzzle, guess="PyCSP3 data for Sudoku")
    return None
