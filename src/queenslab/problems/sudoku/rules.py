"""Sudoku, from 4×4 to 25×25."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, product
from math import isqrt
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from queenslab.constraints.builder import Builder
from queenslab.core.instance import Given, GroupName
from queenslab.errors import InputError, as_list, brief, whole_number
from queenslab.problems.shared.board import Board, Square
from queenslab.problems.shared.short_cuts import NOT_IN_JSON, ShortCuts
from queenslab.problems.shared.symmetry import VIEWS
from queenslab.terminal import amount

if TYPE_CHECKING:
    from queenslab.core.groups import Integers
    from queenslab.core.model import AllDifferentModel

SQUARE_SIDES, OBLONG_SIDES = (4, 9, 16, 25), (6, 8, 10, 12)
SIDES = tuple(sorted(SQUARE_SIDES + OBLONG_SIDES))
SIDES_IN_WORDS = f"{', '.join(map(str, SIDES[:-1]))} or {SIDES[-1]}"

Shape = tuple[int, int]
"""A box's rows and columns."""
Marked = tuple[int, int, Sequence[int]]
"""A cell's row and column, and the digits that it may hold."""


@cache
def usual_shape(n: int) -> Shape:
    """As near to square as can be, and lying flat."""
    rows = max(rows for rows in range(1, isqrt(n) + 1) if n % rows == 0)
    return rows, n // rows


def possible_shapes(n: int) -> list[Shape]:
    shapes = [(rows, n // rows) for rows in range(2, n) if n % rows == 0]
    return shapes if n in OBLONG_SIDES else [usual_shape(n)]


@dataclass(frozen=True)
class Sudoku(Board, ShortCuts):
    """`grid` holds the rows, with 0 for an empty cell. A solution is the full grid.

    The variables are the cells in reading order. A unit is a row, a column or a box.
    """

    problem: ClassVar[str] = "sudoku"
    grid: Sequence[Sequence[int]]
    candidates: Sequence[Marked] = field(default=(), kw_only=True)
    box_shape: Shape = field(default=(), kw_only=True)  # type: ignore[assignment]
    alphabet: Sequence[str] = field(
        default=(), kw_only=True, compare=False, repr=False, metadata=NOT_IN_JSON
    )
    """The digits as a file wrote them, if not as numbers from 1. It is not in the JSON."""

    def __post_init__(self) -> None:
        super().__post_init__()
        rows = as_list("grid", self.grid)
        n = len(rows)
        if n not in SIDES:
            raise InputError(f"grid: has {n} rows, expected {SIDES_IN_WORDS}")
        vars(self).update(
            grid=tuple(_row(f"grid: row {r}", row, n) for r, row in enumerate(rows)),
            candidates=_candidates(self.candidates, n),
            box_shape=_shape(self.box_shape, n),
        )

    @property
    def n(self) -> int:
        return len(self.grid)

    @property
    def box(self) -> int | None:
        return None if self.n in OBLONG_SIDES else isqrt(self.n)

    @property
    def extra_rules(self) -> tuple[str, ...]:
        return ("candidates",) * bool(self.candidates) + ("oblong boxes",) * (self.box is None)

    def variant_rules(self) -> tuple[str, ...]:
        return self.extra_rules

    def content(self) -> dict[str, Any]:
        shape = self.box_shape != usual_shape(self.n) and self.box_shape
        extras = {"candidates": self.candidates, "box_shape": shape}
        return {"grid": self.grid} | {key: value for key, value in extras.items() if value}

    @property
    def variable_count(self) -> int:
        return self.n**2

    @property
    def values(self) -> range:
        return range(1, self.n + 1)

    @cached_property
    def fixed(self) -> Mapping[int, int]:
        return {cell: digit for cell, digit in enumerate(self.assignment_of(self.grid)) if digit}

    @cached_property
    def _allowed(self) -> Mapping[int, Sequence[int]]:
        return {row * self.n + column: digits for row, column, digits in self.candidates}

    @property
    def _units(self) -> dict[str, list[int]]:
        return _units(self.box_shape)

    def ban(self, variable: int, value: int) -> str | None:
        return None if value in self._allowed.get(variable, [value]) else "not a candidate"

    def conflict(self, variable: int, value: int, other: int, other_value: int) -> str | None:
        if value != other_value:
            return None
        (row, column), (other_row, other_column) = divmod(variable, self.n), divmod(other, self.n)
        if row == other_row or column == other_column:
            return "row" if row == other_row else "column"
        high, wide = self.box_shape
        same = row // high == other_row // high and column // wide == other_column // wide
        return "box" if same else None

    def clash(self) -> str | None:
        broken = self._broken(self.assignment_of(self.grid))
        return broken and f"the givens clash: {broken}"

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
        return self._broken(digits)

    def _broken(self, digits: Sequence[int]) -> str | None:
        for cell, allowed in self._allowed.items():
            if digits[cell] and digits[cell] not in allowed:
                held = self.symbol(digits[cell])
                return f"{self.variable_name(cell)} holds {held}, which is none of its candidates"
        for name, cells in self._units.items():
            filled = [digits[cell] for cell in cells if digits[cell]]
            if len(set(filled)) < len(filled):
                digit = max(filled, key=filled.count)
                places = [self.variable_name(cell) for cell in cells if digits[cell] == digit]
                return f"{name} has {self.symbol(digit)} in both {places[0]} and {places[1]}"
        return None

    def solution_from(self, assignment: Sequence[int]) -> list[list[int]]:
        return [list(assignment[row * self.n : (row + 1) * self.n]) for row in range(self.n)]

    def completed(self, free: Iterator[int]) -> list[list[int]]:
        return [[digit or next(free) for digit in row] for row in self.grid]

    def assignment_of(self, solution: Any) -> list[int]:
        return list(chain.from_iterable(solution))

    def build(self, model: Builder) -> None:
        for cell, clue in enumerate(self.assignment_of(self.grid)):
            model.variable([x for x in ([clue] if clue else self.values) if not self.ban(cell, x)])
        for cells in self._units.values():
            model.all_different(cells)

    def model(self) -> "AllDifferentModel":
        import numpy as np

        from queenslab.core.model import AllDifferentModel

        # This costs as much as a search, so digits are bits and NumPy is called seldom.
        tables = _tables(self.box_shape)
        clues = tables.bits.take(np.frombuffer(b"".join(map(bytes, self.grid)), np.uint8))
        in_units = clues.take(tables.cells_of_unit)
        used = np.bitwise_or.reduce(in_units)
        if used.tobytes() != np.add.reduce(in_units).tobytes():  # A repeated digit carries.
            return AllDifferentModel.unsolvable()
        empty = clues == 0
        cells = empty.nonzero()[0]
        taken = np.bitwise_or.reduce(used.take(tables.units_of_cell))
        for cell, digits in self._allowed.items() if self.candidates else ():
            struck = ~sum(1 << digit - 1 for digit in digits)
            if clues[cell] & struck:
                return AllDifferentModel.unsolvable()
            taken[cell] |= struck
        allowed = (taken.take(cells)[:, None] & tables.bits) < tables.bits
        owners, values = np.divmod(allowed.ravel().nonzero()[0], self.n + 1)
        variable_of = np.empty_like(clues)
        variable_of[cells] = tables.numbers[: len(cells)]
        places = empty.take(tables.unit_by_unit).nonzero()[0]
        members = variable_of.take(tables.unit_by_unit.take(places))
        starts = owners.searchsorted(tables.numbers[: len(cells) + 1])
        scopes = places.searchsorted(tables.unit_starts)
        return AllDifferentModel(
            cells, starts, values, scopes, members, np.zeros(len(members), np.int64)
        )

    def givens(self) -> list[Given]:
        clues = [self.given_for(cell, digit) for cell, digit in self.fixed.items()]
        return clues + [Given("candidates", (r, c, *digits)) for r, c, digits in self.candidates]

    def given_for(self, variable: int, value: int) -> Given:
        return Given("clue", (*divmod(variable, self.n), value))

    def with_givens(self, givens: Iterable[Given]) -> Self:
        return self._made_of(self.box_shape, givens, self.alphabet)

    @classmethod
    def _made_of(cls, shape: Shape, givens: Iterable[Given], alphabet: Sequence[str] = ()) -> Self:
        n = shape[0] * shape[1]
        grid, candidates = [[0] * n for _ in range(n)], []
        for kind, (row, column, *digits) in givens:
            if kind == "clue":
                [grid[row][column]] = digits
            else:
                candidates.append((row, column, [digit for digit in digits if digit <= n]))
        return cls(grid, candidates=candidates, box_shape=shape, alphabet=alphabet)

    def symmetries(self) -> dict[str, Self]:
        images, givens = {}, self.givens()
        for name, view in VIEWS.items():
            moved = (Given(k, (*view.move(self.n, x[:2]), *x[2:])) for k, x in givens)
            images[name] = self._made_of(
                self.box_shape[::-1] if view.transpose else self.box_shape, moved
            )
        return images

    def smaller(self) -> Iterator[Self]:
        # A solver that fails on square boxes may not take oblong ones.
        sides = SQUARE_SIDES if self.box else SIDES
        for side in sides[: sides.index(self.n)]:
            inside = (given for given in self.givens() if max(given.where[:2]) < side)
            kept = (given for given in inside if given.kind != "clue" or given.where[2] <= side)
            yield self._made_of(usual_shape(side), kept)

    def reading_summary(self) -> str:
        parts = [f"n = {self.n}", amount(len(self.fixed), "clue")]
        parts += [f"candidates in {len(self.candidates)} of the cells"] * bool(self.candidates)
        parts += ["boxes of {} rows and {} columns".format(*self.box_shape)] * (not self.box)
        parts += [f"symbols {self.symbol(1)} to {self.symbol(self.n)}"] * bool(self.alphabet)
        return ", ".join(parts)

    def symbol(self, value: int) -> str:
        return self.alphabet[value - 1] if self.alphabet else str(value)

    def square_of(self, variable: int, value: int) -> Square:
        return divmod(variable, self.n)

    def variable_name(self, variable: int) -> str:
        return f"cell {list(divmod(variable, self.n))}"

    def group_name(self, constraint: int | None, index: int) -> GroupName | None:
        if constraint is None:
            return GroupName("cell", self.variable_name(index))
        label = f"digit {self.symbol(index)}" if self.alphabet else index
        return GroupName("digit", label, f"in {list(self._units)[constraint]}")

    def describe(self, given: Given) -> str:
        digits = " ".join(map(self.symbol, given.where[2:])) or "none"
        return f"{given.kind} {digits} at {list(given.where[:2])}"

    def given_squares(self) -> dict[Square, str | None]:
        return {divmod(cell, self.n): self.symbol(digit) for cell, digit in self.fixed.items()}

    def dead_end(self) -> str | None:
        if clash := self.clash():
            return clash
        cell_numbers = range(self.variable_count)
        candidates = {cell: set(self._allowed.get(cell, self.values)) for cell in cell_numbers}
        for cells in self._units.values():
            clues = {self.fixed[cell] for cell in cells if cell in self.fixed}
            for cell in cells:
                candidates[cell] -= clues
        candidates |= {cell: {clue} for cell, clue in self.fixed.items()}
        for cell, digits in candidates.items():
            if not digits:
                return f"{self.variable_name(cell)} has no digit left"
        for (name, cells), digit in product(self._units.items(), self.values):
            if not any(digit in candidates[cell] for cell in cells):
                return f"{name} has no place for {self.symbol(digit)}"
        return None


def _row(what: str, row: Any, n: int) -> tuple[int, ...]:
    digits = as_list(what, row)
    if len(digits) != n:
        raise InputError(f"{what} has {len(digits)} cells, expected {n}")
    return tuple(
        x if type(x) is int and 0 <= x <= n else whole_number(what, x, 0, n) for x in digits
    )


def _candidates(listed: Any, n: int) -> tuple[Marked, ...]:
    """In order, and only where they rule something out. A cell listed twice must meet both."""
    everything = set(range(1, n + 1))
    allowed: dict[tuple[int, ...], set[int]] = {}
    for item in as_list("candidates", listed):
        if not _has_length(item, 3):
            raise InputError(f"candidates: expected [row, column, [digits]], found {brief(item)}")
        cell = tuple(whole_number("candidates: row or column", x, 0, n - 1) for x in item[:2])
        digits = {whole_number("candidates: digit", x, 1, n) for x in as_list("digits", item[2])}
        allowed[cell] = digits & allowed.get(cell, everything)
    return tuple((r, c, tuple(sorted(x))) for (r, c), x in sorted(allowed.items()) if len(x) < n)


def _shape(given: Any, n: int) -> Shape:
    if not (sides := as_list("box_shape", given)):
        return usual_shape(n)
    shapes = possible_shapes(n)
    if (shape := tuple(whole_number("box_shape", x, 1, n) for x in sides)) not in shapes:
        fitting = " or ".join(f"{rows} × {columns}" for rows, columns in shapes)
        found = " × ".join(map(str, shape[:5]))
        raise InputError(f"a Sudoku of side {n} has boxes of {fitting}, not {found}")
    return shape[0], shape[1]


def _has_length(items: object, n: int) -> bool:
    return isinstance(items, list | tuple) and len(items) == n


@cache
def _units(shape: Shape) -> dict[str, list[int]]:
    """The cells of each row, column and box."""
    high, wide = shape
    n = high * wide
    units: dict[str, list[int]] = {
        f"{k} {i}": [] for k in ("row", "column", "box") for i in range(n)
    }
    for cell in range(n * n):
        row, column = divmod(cell, n)
        for name in f"row {row}", f"column {column}", f"box {row // high * high + column // wide}":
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
def _tables(shape: Shape) -> _Tables:
    import numpy as np

    units = np.array(list(_units(shape).values()), np.int64)
    n = units.shape[1]
    return _Tables(
        bits=(1 << np.arange(n + 1)) >> 1,
        cells_of_unit=units.T.copy(),
        units_of_cell=(np.argsort(units, axis=None) // n).reshape(n * n, 3).T.copy(),
        unit_by_unit=units.ravel(),
        unit_starts=np.arange(3 * n + 1) * n,
        numbers=np.arange(n * n + 1),
    )
