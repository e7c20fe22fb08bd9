"""Try it with: queenslab solve --plugin examples/domination.py -n 6 -s cpsat"""

from dataclasses import dataclass
from itertools import product

import queenslab


@dataclass(frozen=True)
class Domination(queenslab.Instance):
    """The fewest queens that hold or attack every square. A solution has 1 or 0 for each square."""

    problem = "domination"
    n: int

    def build(self, model):
        taken = {square: model.variable([0, 1]) for square in product(range(self.n), repeat=2)}
        for row, column in taken:
            model.at_least_one(
                (queen, 1)
                for (r, c), queen in taken.items()
                if r == row or c == column or abs(r - row) == abs(c - column)
            )
        model.minimise(taken.values())

    def picture(self, solution=None):
        queens = [divmod(i, self.n) for i, taken in enumerate(solution or []) if taken]
        return queenslab.Queens(self.n, queens).picture()


@queenslab.generator
def domination(stream, n: int) -> Domination:
    return Domination(n)
