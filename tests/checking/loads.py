"""A problem with an objective, whose relatives have other optima."""

from dataclasses import dataclass
from itertools import pairwise

import queenslab


@dataclass(frozen=True)
class Load(queenslab.Instance):
    """Take items, but no two neighbours and none that is banned. Later ones are worth more.

    Each ban earns a premium, so leaving one out can make the optimum worse. It is a helper.
    """

    problem = "load"
    givens_in = ("banned",)
    n: int
    banned: tuple[int, ...] = ()

    def build(self, model):
        taken = [model.variable([0] if i in self.banned else [0, 1]) for i in range(self.n)]
        for pair in pairwise(taken):
            model.linear(pair, [1, 1], "<=", 1)
        premium = model.variable(range(len(self.banned) + 1), helper=True)
        model.maximise([*taken, premium], [*range(1, self.n + 1), 10])

    def symmetries(self):
        return {"mirrored": Load(self.n, tuple(self.n - 1 - i for i in self.banned))}

    def smaller(self):
        return (Load(n, tuple(i for i in self.banned if i < n)) for n in range(1, self.n))


@queenslab.generator
def loads(stream, n: int) -> Load:
    return Load(n, tuple(i for i in range(n) if stream.fraction() < 0.3))
