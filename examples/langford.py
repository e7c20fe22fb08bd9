"""Try it with: queenslab solve --plugin examples/langford.py -n 7 --count"""

from dataclasses import dataclass

import queenslab


@dataclass(frozen=True)
class Langford(queenslab.Instance):
    """Line up two each of 1..N, so that K numbers stand between the two Ks.

    A solution lists the place of the first 1, of the first 2, and so on.
    """

    problem = "langford"
    n: int

    def build(self, model):
        gaps = [k + 1 for k in range(1, self.n + 1)]
        firsts = [model.variable(range(2 * self.n - gap)) for gap in gaps]
        # Each variable appears twice: as its own place, and as its partner's.
        model.all_different(firsts + firsts, offsets=[0] * self.n + gaps)

    def picture(self, solution=None):
        row = ["."] * (2 * self.n)
        for k, first in enumerate(solution or [], 1):
            row[first] = row[first + k + 1] = str(k)
        return " ".join(row)


@queenslab.generator
def langford(stream, n: int) -> Langford:
    return Langford(n)
