"""A third problem: complete a Latin square. docs/problems.md says how to plug it in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from queenslab.core.instance import Given, Instance, as_list, whole_number
from queenslab.errors import InputError


@dataclass(frozen=True)
class Latin(Instance):
    """Each row and column holds 1..n once. `clues` lists [row, column, digit]."""

    problem = "latin"
    n: int
    clues: Sequence[tuple[int, int, int]] = ()

    def __post_init__(self):
        super().__post_init__()
        whole_number("n", self.n, 1, 30)
        clues = {tuple(as_list("clue", clue)) for clue in as_list("clues", self.clues)}
        for clue in clues:
            if len(clue) != 3:
                raise InputError(f"expected [row, column, digit], found {list(clue)}")
            for number, low in zip(clue, (0, 0, 1), strict=True):
                whole_number("clue", number, low, self.n - 1 + low)
        vars(self)["clues"] = tuple(sorted(clues))

    def content(self):
        return {"n": self.n} | ({"clues": self.clues} if self.clues else {})

    # The rules. The variables are the cells, and a solution lists their digits.

    @property
    def variable_count(self):
        return self.n**2

    @property
    def values(self):
        return range(1, self.n + 1)

    @cached_property
    def fixed(self):
        return {row * self.n + column: digit for row, column, digit in self.clues}

    def conflict(self, variable, value, other, other_value):
        if value == other_value and variable // self.n == other // self.n:
            return "row"
        return "column" if value == other_value and variable % self.n == other % self.n else None

    def _repeat(self, digits):
        for (cell, digit), (other, other_digit) in combinations(digits.items(), 2):
            if line := self.conflict(cell, digit, other, other_digit):
                return f"{digit} stands twice in the {line} of {self.variable_name(cell)}"
        return None

    def clash(self):
        two_in_one = len(self.fixed) < len(self.clues)
        return "a cell has two clues" if two_in_one else self._repeat(self.fixed)

    def fault(self, solution):
        if not isinstance(solution, list) or len(solution) != self.variable_count:
            return f"expected a list of {self.variable_count} digits"
        if any(digit not in self.values for digit in solution):
            return f"a digit is outside 1..{self.n}"
        if any(solution[row * self.n + column] != digit for row, column, digit in self.clues):
            return "a clue is not kept"
        return self._repeat(dict(enumerate(solution)))

    def solution_from(self, assignment):
        return list(assignment)

    def assignment_of(self, solution):
        return list(solution)

    def model(self):
        import numpy as np

        from queenslab.core.model import Model

        if self.clash():
            return Model.unsolvable()
        cells = np.setdiff1d(np.arange(self.variable_count), list(self.fixed))
        rows, columns = np.divmod(cells, self.n)
        allowed = np.ones((len(cells), self.n), bool)
        for row, column, digit in self.clues:
            allowed[(rows == row) | (columns == column), digit - 1] = False
        lines = [np.flatnonzero(line == i) for line in (rows, columns) for i in range(self.n)]
        constraints = [(members, np.zeros_like(members)) for members in lines]
        return Model.from_table(cells, np.array(self.values), allowed, constraints)

    # For shrinking, explaining and drawing

    def givens(self):
        return [Given("clue", clue) for clue in self.clues]

    def given_for(self, variable, value):
        return Given("clue", (*divmod(variable, self.n), value))

    def with_givens(self, givens):
        return Latin(self.n, [given.where for given in givens])

    def square_of(self, variable, value):
        return divmod(variable, self.n)

    def variable_name(self, variable):
        return f"cell {list(divmod(variable, self.n))}"

    def describe(self, given):
        return f"clue {given.where[2]} at {list(given.where[:2])}"

    def given_squares(self):
        return {(row, column): str(digit) for row, column, digit in self.clues}
