"""Try it with: queenslab solve --plugin examples/costas.py -n 7 --count"""

from dataclasses import dataclass

import queenslab


@dataclass(frozen=True)
class Costas(queenslab.Instance):
    """One dot in each row and column, with no two pairs of dots the same step apart.

    A solution lists each row's column, and then the shifts, which follow from those.
    """

    problem = "costas"
    n: int

    def build(self, model):
        n = self.n
        rows = [model.variable(range(n)) for _ in range(n)]
        model.all_different(rows)
        for distance in range(1, n - 1):
            shifts = [model.variable(range(1 - n, n)) for _ in rows[distance:]]
            for upper, shift in enumerate(shifts):
                model.linear([rows[upper + distance], rows[upper], shift], [1, -1, -1], "==", 0)
            model.all_different(shifts)

    def picture(self, solution=None):
        columns = solution[: self.n] if solution else [None] * self.n
        return "\n".join(" ".join(".o"[c == dot] for c in range(self.n)) for dot in columns)


@queenslab.generator
def costas(stream, n: int) -> Costas:
    return Costas(n)
