"""One queen in each row, column and region, with no two touching."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, ClassVar, Self

from queenslab import Board, Builder, GroupName, InputError, Line
from queenslab.problems.regions.reader import MAX_SIDE, grids


@dataclass(frozen=True)
class Regions(Board):
    """`grid` has each square's region. A solution lists each row's column.

    The regions are numbered anew, from 0 in reading order, so that their names do not count.
    """

    problem: ClassVar[str] = "regions"
    grid: Sequence[Sequence[int]]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.n <= MAX_SIDE:
            raise InputError(f"grid: has {self.n:,} rows, expected 1 to {MAX_SIDE}")
        for r, row in enumerate(self.grid):
            if len(row) != self.n:
                raise InputError(f"grid: row {r} has {len(row):,} squares, expected {self.n}")
        number: dict[int, int] = {}
        grid = tuple(tuple(number.setdefault(x, len(number)) for x in row) for row in self.grid)
        object.__setattr__(self, "grid", grid)

    @property
    def n(self) -> int:
        return len(self.grid)

    def build(self, model: Builder) -> None:
        rows = [model.variable(range(self.n)) for _ in range(self.n)]
        model.all_different(rows)
        regions = defaultdict(list)
        for row, column in product(rows, range(self.n)):
            regions[self.grid[row][column]].append((row, column))
        for squares in regions.values():
            model.exactly_one(squares)
        for two_rows, two_columns in product(pairwise(rows), pairwise(range(self.n))):
            model.at_most_one(product(two_rows, two_columns))
        if self.clash():  # A search could take very long to count the regions.
            model.exactly_one([])

    def fault(self, solution: Any) -> str | None:
        if not isinstance(solution, list | tuple) or len(solution) != self.n:
            return f"expected a list of {self.n} columns"
        for row, column in enumerate(solution):
            if type(column) is not int or not 0 <= column < self.n:
                return f"row {row} has none of the columns 0..{self.n - 1}"
            for above, other in enumerate(solution[:row]):
                if offence := self._offence(above, other, row, column):
                    return f"the queens on {[above, other]} and {[row, column]} {offence}"
        return self.clash()

    def _offence(self, above: int, other: int, row: int, column: int) -> str | None:
        if column == other:
            return "share a column"
        if self.grid[above][other] == self.grid[row][column]:
            return "share a region"
        return "touch" if row - above == abs(column - other) == 1 else None

    def clash(self) -> str | None:
        count = max(map(max, self.grid)) + 1
        if count == self.n:
            return None
        return f"a grid of {self.n} rows needs {self.n} regions, and this has {count}"

    def symmetries(self) -> dict[str, Self]:
        images = {
            "mirrored left to right": [row[::-1] for row in self.grid],
            "mirrored top to bottom": self.grid[::-1],
            "transposed": list(zip(*self.grid, strict=True)),
        }
        return {name: type(self)(grid) for name, grid in images.items()}

    def square_of(self, variable: int, value: int) -> tuple[int, int]:
        return variable, value

    def symbol(self, value: int) -> str:
        return "Q"

    @property
    def regions(self) -> Sequence[Sequence[int]]:
        return self.grid

    def variable_name(self, variable: int) -> str:
        return f"row {variable}"

    def group_name(self, constraint: int | None, index: int) -> GroupName | None:
        if not constraint:
            return GroupName("row" if constraint is None else "column", index)
        if constraint <= self.n:
            first = [x for row in self.grid for x in row].index(constraint - 1)
            return GroupName("region", f"the region at {list(divmod(first, self.n))}")
        if (block := constraint - self.n - 1) >= (self.n - 1) ** 2:
            return None  # A subclass has added it.
        return GroupName("block", f"the 2 × 2 block at {list(divmod(block, self.n - 1))}")

    @classmethod
    def read(cls, lines: Iterator[Line]) -> Iterator[Self]:
        return map(cls, grids(lines))
