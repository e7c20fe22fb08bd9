"""Completing a Latin square."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

from queenslab import Board, Builder, Given, GroupName, InputError, Line, Pairwise
from queenslab.problems.quasigroup import reader
from queenslab.problems.quasigroup.reader import MAX_ORDER


@dataclass(frozen=True)
class Quasigroup(Board, Pairwise):
    """Fill the holes (0) of `grid` so that each row and column has each of 1..N once.

    The variables are the cells in reading order, and a solution lists their symbols.
    """

    problem: ClassVar[str] = "quasigroup"
    grid: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        super().__post_init__()
        n = self.n
        if not 1 <= n <= MAX_ORDER:
            raise InputError(f"grid: has {n:,} rows, expected 1 to {MAX_ORDER}")
        for r, row in enumerate(self.grid):
            if len(row) != n:
                raise InputError(f"grid: row {r} has {len(row):,} cells, expected {n}")
            if stray := [x for x in row if not 0 <= x <= n]:
                raise InputError(f"grid: row {r} has {stray[0]}, expected 1..{n}, or 0 for a hole")

    @property
    def n(self) -> int:
        return len(self.grid)

    def content(self) -> dict[str, Any]:
        return {"grid": self.grid}

    def objective_sense(self) -> None:
        """Saying so spares the command a model that only the worker needs."""

    def build(self, model: Builder) -> None:
        cells = [[model.variable([x] if x else self.values) for x in row] for row in self.grid]
        for line in *cells, *zip(*cells, strict=True):
            model.all_different(line)

    def fault(self, solution: Any) -> str | None:
        if not isinstance(solution, list | tuple) or len(solution) != self.variable_count:
            return f"expected a list of {self.variable_count} symbols"
        for cell, symbol in enumerate(solution):
            if type(symbol) is not int or symbol not in self.values:
                return f"{self.variable_name(cell)} holds none of 1..{self.n}"
            if (clue := self.fixed.get(cell, symbol)) != symbol:
                return f"{self.variable_name(cell)} holds {symbol}, but its clue is {clue}"
        return self._repeat(enumerate(solution))

    def clash(self) -> str | None:
        repeat = self._repeat(self.fixed.items())
        return repeat and f"the givens clash: {repeat}"

    def dead_end(self) -> str | None:
        if clash := self.clash():
            return clash
        columns = list(zip(*self.grid, strict=True))
        for cell in range(self.variable_count):
            row, column = divmod(cell, self.n)
            if cell not in self.fixed and len({*self.grid[row], *columns[column]}) > self.n:
                return f"{self.variable_name(cell)} has no symbol left"
        return None

    def _repeat(self, filled: Iterable[tuple[int, int]]) -> str | None:
        first: dict[tuple[str, int, int], int] = {}
        for cell, symbol in filled:
            for line, index in ("row", cell // self.n), ("column", cell % self.n):
                if (other := first.setdefault((line, index, symbol), cell)) != cell:
                    places = f"{self.variable_name(other)} and {self.variable_name(cell)}"
                    return f"{line} {index} has {symbol} in both {places}"
        return None

    @property
    def variable_count(self) -> int:
        return self.n**2

    @property
    def values(self) -> range:
        return range(1, self.n + 1)

    @cached_property
    def fixed(self) -> Mapping[int, int]:
        return {cell: x for cell, x in enumerate(chain.from_iterable(self.grid)) if x}

    def conflict(self, variable: int, value: int, other: int, other_value: int) -> str | None:
        if value != other_value:
            return None
        if variable // self.n == other // self.n:
            return "row"
        return "column" if variable % self.n == other % self.n else None

    def givens(self) -> list[Given]:
        return [self.given_for(cell, symbol) for cell, symbol in self.fixed.items()]

    def given_for(self, variable: int, value: int) -> Given:
        return Given("clue", (*divmod(variable, self.n), value))

    def with_givens(self, givens: Iterable[Given]) -> Self:
        return self._with_clues(self.n, (given.where for given in givens))

    @classmethod
    def _with_clues(cls, n: int, clues: Iterable[tuple[int, int, int]]) -> Self:
        grid = [[0] * n for _ in range(n)]
        for row, column, symbol in clues:
            grid[row][column] = symbol
        return cls(grid)

    def symmetries(self) -> dict[str, Self]:
        n, clues = self.n, [given.where for given in self.givens()]
        images = {
            "transposed": [(c, r, x) for r, c, x in clues],
            "mirrored top to bottom": [(n - 1 - r, c, x) for r, c, x in clues],
            "with its symbols reversed": [(r, c, n + 1 - x) for r, c, x in clues],
        }
        if not self.clash():  # Or two clues would fall on one cell.
            images["with columns and symbols exchanged"] = [(r, x - 1, c + 1) for r, c, x in clues]
        return {name: self._with_clues(n, image) for name, image in images.items()}

    def smaller(self) -> Iterator[Self]:
        for n in range(1, self.n):
            yield type(self)([[x if x <= n else 0 for x in row[:n]] for row in self.grid[:n]])

    def square_of(self, variable: int, value: int) -> tuple[int, int]:
        return divmod(variable, self.n)

    def given_squares(self) -> dict[tuple[int, int], str | None]:
        return {divmod(cell, self.n): str(symbol) for cell, symbol in self.fixed.items()}

    def variable_name(self, variable: int) -> str:
        return f"cell {list(divmod(variable, self.n))}"

    def group_name(self, constraint: int | None, index: int) -> GroupName | None:
        if constraint is None:
            return GroupName("cell", self.variable_name(index))
        if constraint >= 2 * self.n:  # A subclass has added it.
            return None
        line = "row" if constraint < self.n else "column"
        return GroupName("symbol", index, f"in {line} {constraint % self.n}")

    def describe(self, given: Given) -> str:
        return f"clue {given.where[2]} at {list(given.where[:2])}"

    suffixes: ClassVar[tuple[str, ...]] = (".pls",)

    @classmethod
    def read(cls, lines: Iterator[Line]) -> Iterator[Self]:
        return map(cls, reader.grids(lines))
