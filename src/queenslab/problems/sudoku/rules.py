"""Sudoku, from 4×4 to 25×25."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, product
from math import isqrt
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from queenslab.core.constraints import Builder
from queenslab.core.instance import Given, GroupName, Pairwise
from queenslab.errors import InputError, as_list, brief, whole_number
from queenslab.problems.board import Board, Square
from queenslab.problems.symmetry import VIEWS

if TYPE_CHECKING:
    from queenslab.core.model import Integers, Model

SIDES = (4, 9, 16, 25)


@dataclass(frozen=True)
class Sudoku(Board, Pairwise):
    """`grid` holds the rows, with 0 for an empty cell. A solution is the full grid.

    The variables are the cells in reading order. A unit is a row, a column or a box.
    """

    problem: ClassVar[str] = "sudoku"
    grid: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        super().__post_init__()
        rows = as_list("grid", self.grid)
        n = len(rows)
        if n not in SIDES:
            raise InputError(f"grid: has {n} rows, expected 4, 9, 16 or 25")
        vars(self)["grid"] = tuple(_row(f"grid: row {r}", row, n) for r, row in enumerate(rows))

    @property
    def n(self) -> int:
        return len(self.grid)

    @property
    def box(self) -> int:
        return isqrt(self.n)

    def content(self) -> dict[str, Any]:
        return {"grid": self.grid}

    @property
    def variable_count(self) -> int:
        return self.n**2

    @property
    def values(self) -> range:
        return range(1, self.n + 1)

    @cached_property
    def fixed(self) -> Mapping[int, int]:
        return {cell: digit for cell, digit in enumerate(self.assignment_of(self.grid)) if digit}

    def conflict(self, variable: int, value: int, other: int, other_value: int) -> str | None:
        if value != other_value:
            return None
        (row, column), (other_row, other_column) = divmod(variable, self.n), divmod(other, self.n)
        if row == other_row or column == other_column:
            return "row" if row == other_row else "column"
        box = self.box
        same = row // box == other_row // box and column // box == other_column // box
        return "box" if same else None

    def clash(self) -> str | None:
        repeat = self._repeat(self.assignment_of(self.grid))
        return repeat and f"the givens clash: {repeat}"

    def fault(self, solution: Any) -> str | None:
        if not _has_length(solution, self.n) or not all(_has_length(r, self.n) for r in solution):
            return f"expected a grid of {self.n} rows of {self.n}, found {brief(solution)}"
        digits = self.assignment_of(solution)
        for cell, digit in enumerate(digits):
            if type(digit) is not int or not 1 <= digit <= self.n:
                return f"{self.variable_name(cell)} holds {brief(digit)}, not one of 1..{self.n}"
        for cell, clue in self.fixed.items():
            if digits[cell] != clue:
                return f"{self.variable_name(cell)} holds {digits[cell]}, but its clue is {clue}"
        return self._repeat(digits)

    def _repeat(self, digits: Sequence[int]) -> str | None:
        for name, cells in _units(self.n).items():
            filled = [digits[cell] for cell in cells if digits[cell]]
            if len(set(filled)) < len(filled):
                digit = max(filled, key=filled.count)
                places = [self.variable_name(cell) for cell in cells if digits[cell] == digit]
                return f"{name} has {digit} in both {places[0]} and {places[1]}"
        return None

    def solution_from(self, assignment: Sequence[int]) -> list[list[int]]:
        return [list(assignment[row * self.n : (row + 1) * self.n]) for row in range(self.n)]

    def completed(self, free: Iterator[int]) -> list[list[int]]:
        return [[digit or next(free) for digit in row] for row in self.grid]

    def assignment_of(self, solution: Any) -> list[int]:
        return list(chain.from_iterable(solution))

    def build(self, model: Builder) -> None:
        for clue in self.assignment_of(self.grid):
            model.variable([clue] if clue else self.values)
        for cells in _units(self.n).values():
            model.all_different(cells)

    def model(self) -> "Model":
        import numpy as np

        from queenslab.core.model import Model

        # This costs as much as a search, so digits are bits and NumPy is called seldom.
        tables = _tables(self.n)
        clues = tables.bits.take(np.frombuffer(b"".join(map(bytes, self.grid)), np.uint8))
        in_units = clues.take(tables.cells_of_unit)
        used = np.bitwise_or.reduce(in_units)
        if used.tobytes() != np.add.reduce(in_units).tobytes():  # A repeated digit carries.
            return Model.unsolvable()
        empty = clues == 0
        cells = empty.nonzero()[0]
        taken = np.bitwise_or.reduce(used.take(tables.units_of_cell)).take(cells)
        allowed = (taken[:, None] & tables.bits) < tables.bits
        owners, values = np.divmod(allowed.ravel().nonzero()[0], self.n + 1)
        variable_of = np.empty_like(clues)
        variable_of[cells] = tables.numbers[: len(cells)]
        places = empty.take(tables.unit_by_unit).nonzero()[0]
        members = variable_of.take(tables.unit_by_unit.take(places))
        starts = owners.searchsorted(tables.numbers[: len(cells) + 1])
        scopes = places.searchsorted(tables.unit_starts)
        return Model(cells, starts, values, scopes, members, np.zeros(len(members), np.int64))

    def givens(self) -> list[Given]:
        return [self.given_for(cell, digit) for cell, digit in self.fixed.items()]

    def given_for(self, variable: int, value: int) -> Given:
        return Given("clue", (*divmod(variable, self.n), value))

    def with_givens(self, givens: Iterable[Given]) -> Self:
        return self._with_clues(self.n, (given.where for given in givens))

    @classmethod
    def _with_clues(cls, n: int, clues: Iterable[tuple[int, ...]]) -> Self:
        grid = [[0] * n for _ in range(n)]
        for row, column, digit in clues:
            grid[row][column] = digit
        return cls(grid)

    def symmetries(self) -> dict[str, Self]:
        clues = [given.where for given in self.givens()]
        return {
            name: self._with_clues(self.n, ((*view.move(self.n, (r, c)), x) for r, c, x in clues))
            for name, view in VIEWS.items()
        }

    def smaller(self) -> Iterator[Self]:
        clues = [given.where for given in self.givens()]
        for side in SIDES[: SIDES.index(self.n)]:
            yield self._with_clues(side, (w for w in clues if max(w[:2]) < side >= w[2]))

    def square_of(self, variable: int, value: int) -> Square:
        return divmod(variable, self.n)

    def variable_name(self, variable: int) -> str:
        return f"cell {list(divmod(variable, self.n))}"

    def group_name(self, constraint: int | None, index: int) -> GroupName | None:
        if constraint is None:
            return GroupName("cell", self.variable_name(index))
        return GroupName("digit", index, f"in {list(_units(self.n))[constraint]}")

    def describe(self, given: Given) -> str:
        return f"clue {given.where[2]} at {list(given.where[:2])}"

    def given_squares(self) -> dict[Square, str | None]:
        return {divmod(cell, self.n): str(digit) for cell, digit in self.fixed.items()}

    def dead_end(self) -> str | None:
        if clash := self.clash():
            return clash
        candidates = {cell: set(self.values) for cell in range(self.variable_count)}
        for cells in _units(self.n).values():
            clues = {self.fixed[cell] for cell in cells if cell in self.fixed}
            for cell in cells:
                candidates[cell] -= clues
        candidates |= {cell: {clue} for cell, clue in self.fixed.items()}
        for cell, digits in candidates.items():
            if not digits:
                return f"{self.variable_name(cell)} has no digit left"
        for (name, cells), digit in product(_units(self.n).items(), self.values):
            if not any(digit in candidates[cell] for cell in cells):
                return f"{name} has no place for {digit}"
        return None


def _row(what: str, row: Any, n: int) -> tuple[int, ...]:
    digits = as_list(what, row)
    if len(digits) != n:
        raise InputError(f"{what} has {len(digits)} cells, expected {n}")
    return tuple(
        x if type(x) is int and 0 <= x <= n else whole_number(what, x, 0, n) for x in digits
    )


def _has_length(items: object, n: int) -> bool:
    return isinstance(items, list | tuple) and len(items) == n


@cache
def _units(n: int) -> dict[str, list[int]]:
    """The cells of each row, column and box."""
    box = isqrt(n)
    units: dict[str, list[int]] = {
        f"{k} {i}": [] for k in ("row", "column", "box") for i in range(n)
    }
    for cell in range(n * n):
        row, column = divmod(cell, n)
        for name in f"row {row}", f"column {column}", f"box {row // box * box + column // box}":
            units[name].append(cell)
    return units


class _Tables(NamedTuple):
    bits: "Integers"  # each digit's bit, and 0 for an empty cell
    cells_of_unit: "Integers"  # a column for each unit
    units_of_cell: "Integers"  # a column for each cell
    unit_by_unit: "Integers"  # the cells of all units in one row
    unit_starts: "Integers"
    numbers: "Integers"


@cache
def _tables(n: int) -> _Tables:
    import numpy as np

    units = np.array(list(_units(n).values()), np.int64)
    return _Tables(
        bits=(1 << np.arange(n + 1)) >> 1,
        cells_of_unit=units.T.copy(),
        units_of_cell=(np.argsort(units, axis=None) // n).reshape(n * n, 3).T.copy(),
        unit_by_unit=units.ravel(),
        unit_starts=np.arange(3 * n + 1) * n,
        numbers=np.arange(n * n + 1),
    )
