"""Random models with all six kinds of constraint, and an enumeration of their own."""

import itertools
import math
import operator
from dataclasses import dataclass

from queenslab import KINDS, Instance

RELATIONS = {"==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge}
RULES = [
    lambda *xs: sum(xs) % 3,
    lambda *xs: max(xs) - min(xs) > 1,
    lambda *xs: xs[0] * xs[-1] <= 2,
    lambda *xs: list(xs) == sorted(xs),
    lambda *xs: len(set(xs)) < len(xs) or xs[0] % 2,
]


@dataclass(frozen=True)
class Described(Instance):
    """Each call is the name of a method of `model`, and its arguments."""

    problem = "described"
    domains: tuple
    calls: tuple = ()

    def build(self, model):
        for domain in self.domains:
            model.variable(domain)
        for kind, first, *rest in self.calls:
            getattr(model, kind)(first, *([RULES[rest[0]]] if kind == "rule" else rest))


def holds(call, values):
    kind, first, *rest = call
    if kind in ("at_most_one", "exactly_one"):
        made = sum(values[variable] == value for variable, value in first)
        return made == 1 or (made == 0 and kind == "at_most_one")
    xs = tuple(values[variable] for variable in first)
    if kind == "all_different":
        return len(set(map(operator.add, xs, rest[0]))) == len(xs)
    if kind == "linear":
        return RELATIONS[rest[1]](sum(map(operator.mul, xs, rest[0])), rest[2])
    return (xs in rest[0]) == rest[1] if kind == "table" else RULES[rest[0]](*xs)


def solutions(instance):
    """Each call is tested when its last variable has a value."""
    found, due = [[]], {}
    for call in instance.calls:
        variables = [x[0] if isinstance(x, tuple) else x for x in call[1]]
        due.setdefault(max(variables, default=0), []).append(call)
    for variable, domain in enumerate(instance.domains):
        longer = ([*values, x] for values in found for x in sorted(set(domain)))
        found = [v for v in longer if all(holds(call, v) for call in due.get(variable, ()))]
    return found


def random_call(chance, domains, kind, most):
    """Mostly true of one hidden assignment or another, so that many models have solutions."""
    size = chance.choice([0, 1, *[2, 2, 3, 3, most] * 4])
    variables = chance.sample(range(len(domains)), min(size, len(domains)))
    variables += variables[: chance.random() < 0.15]

    def some(variable):
        return chance.choice(domains[variable] if chance.random() < 0.95 else [0, 77])

    if kind == "all_different":
        return kind, variables, [chance.choice([0, 0, 0, 1, -2]) for _ in variables]
    if kind == "linear":
        factors = [chance.choice([1, 1, 1, -1, -1, 2, -3, 7, 0]) for _ in variables]
        total = sum(factor * some(v) for factor, v in zip(factors, variables, strict=True))
        return kind, variables, factors, chance.choice([*RELATIONS, "=="]), total
    if kind == "table":
        rows = [[some(v) for v in variables] for _ in range(chance.choice([0, 3, *[12, 40] * 5]))]
        return kind, variables, rows, chance.random() < 0.5
    if kind == "rule":
        return kind, variables[:3] or [0], chance.randrange(len(RULES))
    return kind, [(v, some(v)) for v in variables + variables[: chance.randint(0, 3)]]


def random_model(chance):
    """Small, with givens, gaps, huge and negative values, and variables that are named twice."""
    stride, lowest = chance.choice([1, 1, 1, 1, 50, 10**8]), chance.choice([0, 0, -2, 61])
    values = range(lowest, lowest + 5 * stride, stride)
    sizes = (chance.choice([1, 2, 2, 3, 3, 4, 5]) for _ in range(chance.randint(1, 6)))
    domains = [chance.sample(values, size) for size in sizes]
    kinds = chance.choices(KINDS, k=chance.randint(1, 5))
    return Described(domains, [random_call(chance, domains, kind, 5) for kind in kinds])


def wide_model(chance):
    """With domains too large for a table of two variables to become forbidden pairs."""
    domains = [range(-3, chance.choice([14, 20, 70])), range(chance.choice([17, 75])), range(3)]
    domains = [*map(list, domains), [0, 1]]
    kinds = ["linear", chance.choice(["linear", "table", "rule"])]
    pairs = [[x, (7 * x + shift) % 75] for x in domains[0] for shift in (0, 3)]
    calls = [random_call(chance, domains, kind, 4) for kind in kinds]
    return Described(domains, [*calls, ("table", [0, 1], pairs, True)])


def deep_model(chance):
    """With a tree that takes some searching, and lines that no value of the last variable meets."""
    domains = [list(range(chance.choice([2, 3, 3, 4]))) for _ in range(chance.randint(7, 9))]
    kinds = chance.choices(KINDS, [2, 1, 1, 1, 3, 3], k=chance.randint(4, 8))
    return Described(domains, [random_call(chance, domains, kind, 8) for kind in kinds])


def cover_model(chance):
    """An exact cover that often fails, beside free variables that may fill a pack's lane."""
    n = chance.choice([4, 5, 6, 7, 7, 7, 8])
    domains = [range(2 * n - k - 2) for k in range(n)]  # Langford's problem
    lines = [[(k, x) for k in range(n) for x in (at, at - k - 2)] for at in range(2 * n)]
    free = [range(chance.choice([2, 14, 15, 15, 16])) for _ in range(chance.choice([1, 1, 2]))]
    count = {4: 2, 7: 52, 8: 300}.get(n, 0) * math.prod(map(len, free))  # OEIS A014552
    return Described(domains + free, [("exactly_one", line) for line in lines]), count


def small_enough(make, chance, most):
    """A model with at most so many solutions, and those."""
    return next(
        (model, found)
        for model in map(make, itertools.repeat(chance))
        if len(found := solutions(model)) <= most
    )
