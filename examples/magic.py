"""Try it with: queenslab solve --plugin examples/magic.py -n 4"""

from dataclasses import dataclass

import queenslab


@dataclass(frozen=True)
class Magic(queenslab.Board):
    """Fill a square with 1..N², so that its rows, columns and two diagonals have one sum."""

    problem = "magic"
    n: int

    def build(self, model):
        n = self.n
        numbers = range(1, n * n + 1)
        rows = [[model.variable(numbers) for _ in range(n)] for _ in range(n)]
        model.all_different(cell for row in rows for cell in row)
        falling = [rows[i][i] for i in range(n)]
        rising = [rows[i][n - 1 - i] for i in range(n)]
        for line in *rows, *zip(*rows, strict=True), falling, rising:
            model.linear(line, [1] * n, "==", sum(numbers) // n)

    def square_of(self, variable, value):
        return divmod(variable, self.n)


@queenslab.generator
def magic(stream, n: int) -> Magic:
    return Magic(n)
