"""A user's problem, with one mistake chosen by the field `slip`, and a solver that errs on it."""

from dataclasses import dataclass, replace
from itertools import combinations

import queenslab
from queenslab import Answer, Given, Option, Status
from queenslab_solvers.textbook import Textbook


@dataclass(frozen=True)
class Rota(queenslab.Instance):
    """Give each of N people a day of their own. Of each pair in `before`, the first goes first."""

    problem = "rota"
    n: int
    before: tuple[tuple[int, int], ...] = ()
    slip: str = ""

    def build(self, model):
        days = [model.variable(range(self.n)) for _ in range(self.n)]
        if self.slip != "loose":
            model.all_different(days)
        for a, b in self.before:
            model.linear([days[a], days[b]], [1, -1], "<=", -2 if self.slip == "tight" else -1)

    def fault(self, solution):
        if self.slip != "lax checker" and not set(solution) <= set(range(self.n)):
            return "there is no such day"
        if len(set(solution)) < self.n:
            return "a day is shared"
        return next((f"{a} is late" for a, b in self.before if solution[a] > solution[b]), None)

    def symmetries(self):
        return {"emptied": replace(self, before=())} if self.slip == "image" else {}

    def dead_end(self):
        return "it looks hard" if self.slip == "dead end" and self.before else None


@dataclass(frozen=True)
class LooseRota(Rota):
    problem = "loose-rota"
    givens_in = ("before",)


@dataclass(frozen=True)
class Rooks(queenslab.Pairwise):
    """Its pairwise rules forget the columns of the first `careless` rows."""

    problem = "rooks"
    n: int
    careless: int = 0

    variable_count = property(lambda self: self.n)
    values = property(lambda self: range(self.n))
    fixed = property(lambda self: {})

    def build(self, model):
        model.all_different([model.variable(self.values) for _ in self.values])

    def conflict(self, variable, value, other, other_value):
        return "column" if value == other_value and min(variable, other) >= self.careless else None

    def given_for(self, variable, value):
        return Given("rook", (variable, value))


@queenslab.generator
def orders(stream, n: int, density: float = 0.5, slip: str = "none"):
    pairs = [pair for pair in combinations(range(n), 2) if stream.fraction() < density]
    return Rota(n, tuple(pair[:: 1 if stream.below(5) else -1] for pair in pairs), slip)


@queenslab.generator
def stubborn(stream, n: int, pairs: int) -> LooseRota:
    """It never finishes if there are too few people for so many pairs."""
    before = set()
    while len(before) < pairs:
        a, b = stream.below(n), stream.below(n)
        before |= {(a, b)} if a < b else set()
    return LooseRota(n, tuple(sorted(before)))


@queenslab.generator(mix=[queenslab.Band("threshold", [4, 5], lambda n: {"density": (0.6, n / 5)})])
def banded(stream, n: int, density: float) -> LooseRota:
    return LooseRota(n, orders(stream, n, density).before)


class Errs(Textbook):
    options = (Option("fault", "denies", choices=("denies", "miscounts", "old")),)

    def __init__(self, settings):
        super().__init__(settings)
        self.fault = settings["fault"]
        if self.fault == "old":
            self.kinds = ("all_different",)

    def solve(self, task):
        answer = super().solve(task)
        if self.fault == "old" or len(getattr(task.instance, "before", ())) < 2:
            return answer
        if self.fault == "denies":
            return Answer(Status.UNSOLVABLE)
        return replace(answer, count=answer.count + 1) if answer.count else answer
