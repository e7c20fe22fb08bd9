"""Try it with: queenslab solve --plugin examples/torus.py -n 11 --count"""

from dataclasses import dataclass

import queenslab


@dataclass(frozen=True)
class Torus(queenslab.Board):
    """N queens on a board whose diagonals wrap around. A solution lists each row's column."""

    problem = "torus"
    n: int

    def build(self, model):
        n = self.n
        rows = [model.variable(range(n)) for _ in range(n)]
        model.all_different(rows)
        # N queens share N diagonals in each direction, so each diagonal has one.
        for start in range(n):
            model.exactly_one((row, (start + row) % n) for row in rows)
            model.exactly_one((row, (start - row) % n) for row in rows)

    def square_of(self, variable, value):
        return variable, value

    def symbol(self, value):
        return "Q"


@queenslab.generator
def torus(stream, n: int) -> Torus:
    return Torus(n)
