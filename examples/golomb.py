"""Try it with: queenslab solve --plugin examples/golomb.py -n 7 -s cpsat"""

from dataclasses import dataclass
from itertools import combinations

import queenslab


@dataclass(frozen=True)
class Golomb(queenslab.Instance):
    """The shortest ruler with N marks, no two pairs of which are equally far apart.

    A solution lists the marks, and then the distances between them.
    """

    problem = "golomb"
    n: int

    def build(self, model):
        longest = self.n**2  # Known rulers show that this is enough, to 65,000 marks.
        marks = [model.variable(range(i, longest + 1) if i else [0]) for i in range(self.n)]
        gaps = {}
        for i, j in combinations(range(self.n), 2):
            # It spans j - i gaps that all differ.
            gaps[i, j] = model.variable(range(sum(range(j - i + 1)), longest + 1))
            model.linear([marks[j], marks[i], gaps[i, j]], [1, -1, -1], "==", 0)
        model.all_different(gaps.values())
        if self.n > 2:  # Of a ruler and its mirror image, one will do.
            model.linear([gaps[0, 1], gaps[self.n - 2, self.n - 1]], [1, -1], "<=", -1)
        model.minimise([marks[-1]])

    def picture(self, solution=None):
        return f"marks at {' '.join(map(str, solution[: self.n]))}" if solution else None


@queenslab.generator
def golomb(stream, n: int) -> Golomb:
    return Golomb(n)
