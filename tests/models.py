"""Random models with every kind of constraint, and an enumeration of their own."""

import itertools
import math
import operator
from dataclasses import dataclass

from queenslab import KINDS, Instance

GLOBALS = ("element", "minimum", "maximum", "product", "inverse", "circuit", "cumulative")
NEWER_KINDS = ("at_least_one", "linear_when", *GLOBALS)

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
    """Each call is the name of a method of `model`, and its arguments.

    A domain of the form ("range", start, stop, step) is that range.
    """

    problem = "described"
    domains: tuple
    calls: tuple = ()
    helpers: tuple = ()

    def build(self, model):
        for variable, domain in enumerate(self.domains):
            model.variable(values_in(domain), helper=variable in self.helpers)
        for kind, first, *rest in self.calls:
            method = getattr(model, kind.removesuffix("_when"))
            method(first, *([RULES[rest[0]]] if kind == "rule" else rest))


def values_in(domain):
    return range(*domain[1:]) if domain and domain[0] == "range" else domain


def variables_in(call):
    kind, first, *rest = call
    if kind in GLOBALS:
        return [v for x in call[1:] for v in ([x] if isinstance(x, int) else x)]
    return [x[0] if isinstance(x, tuple) else x for x in (*first, *rest[3:])]


def global_holds(kind, *xs):
    """Each argument is a value or a list of values."""
    match kind, *xs:
        case "element", items, index, result:
            return index in range(len(items)) and items[index] == result
        case "minimum" | "maximum", items, result:
            return sorted(items)[-(kind == "maximum")] == result
        case "product", a, b, result:
            return a * b == result
        case "inverse", first, second:
            return set(enumerate(first)) == {(i, j) for j, i in enumerate(second)}
        case "circuit", successors:
            tour = [0]
            while len(tour) <= len(successors) and tour[-1] in range(len(successors)):
                tour.append(successors[tour[-1]])
            return tour[-1] == 0 and sorted(tour[1:]) == list(range(len(successors)))
        case "cumulative", starts, durations, demands, capacity:
            tasks = list(zip(starts, durations, demands, strict=True))
            times = [-(10**10), *starts, *map(operator.add, starts, durations)]
            return all(sum(r for s, d, r in tasks if s <= t < s + d) <= capacity for t in times)
    raise ValueError(kind)


def holds(call, values):
    kind, first, *rest = call
    if kind in GLOBALS:
        given = (values[x] if isinstance(x, int) else [values[v] for v in x] for x in call[1:])
        return global_holds(kind, *given)
    if kind.endswith("_one"):
        made = sum(values[variable] == value for variable, value in first)
        return {"at_most_one": made <= 1, "exactly_one": made == 1, "at_least_one": made >= 1}[kind]
    if kind == "linear_when":
        return values[rest[3][0]] != rest[3][1] or holds(("linear", *call[1:5]), values)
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
        if call[0] not in ("minimise", "maximise"):
            due.setdefault(max(variables_in(call), default=0), []).append(call)
    for variable, domain in enumerate(instance.domains):
        longer = ([*values, x] for values in found for x in sorted(set(values_in(domain))))
        found = [v for v in longer if all(holds(call, v) for call in due.get(variable, ()))]
    return found


def shown(instance, found):
    """The different solutions among these, each without its helpers."""
    return {tuple(x for v, x in enumerate(one) if v not in instance.helpers) for one in found}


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
    if kind == "linear_when":
        switch = chance.randrange(len(domains))
        return kind, *random_call(chance, domains, "linear", most)[1:], (switch, some(switch))
    if kind in GLOBALS:
        return kind, *random_operands(chance, range(len(domains)), kind)
    if kind == "table":
        rows = [[some(v) for v in variables] for _ in range(chance.choice([0, 3, *[12, 40] * 5]))]
        return kind, variables, rows, chance.random() < 0.5
    if kind == "rule":
        return kind, variables[:3] or [0], chance.randrange(len(RULES))
    return kind, [(v, some(v)) for v in variables + variables[: chance.randint(0, 3)]]


def random_operands(chance, variables, kind):
    def several(size):
        distinct = size <= len(variables) and chance.random() < 0.8
        return chance.sample(variables, size) if distinct else chance.choices(variables, k=size)

    size = chance.choice([1, 2, 2, 3, 3, 4])
    if kind == "product":
        return several(3)
    if kind == "circuit":
        return [several(size)]
    if kind == "inverse":
        both = several(2 * (size := min(size, 3)))
        return both[:size], both[size:]
    if kind == "cumulative":
        return several(size), several(size), several(size), *several(1)
    last = 2 if kind == "element" else 1
    picked = several(size + last)
    return picked[:size], *picked[size:]


def rich_model(chance, kind=None):
    """Of any kinds, this one among them, with givens, negative values and sometimes helpers."""
    values = range(chance.choice([0, 0, -1, -2]), chance.choice([3, 4, 5]))
    sizes = (chance.choice([1, 2, 3, 3, 4, 9, 9]) for _ in range(chance.randint(3, 6)))
    domains = [sorted(chance.sample(values, min(size, len(values)))) for size in sizes]
    kinds = [kind] * bool(kind) + chance.choices(KINDS + NEWER_KINDS, k=chance.randint(not kind, 2))
    helpers = chance.sample(range(len(domains)), chance.choice([0, 0, 1, 2]))
    return Described(domains, [random_call(chance, domains, x, 4) for x in kinds], helpers)


def stretched_model(chance, kind=None):
    """With ranges of 100 values or so, beside few others: a solver may call those wide."""
    step, low = chance.choice([1, 1, 3]), chance.choice([0, -9, -60])
    domains = [["range", low, low + step * chance.randint(70, 110), step], ["range", -2, 75, 1]]
    domains = chance.sample([*domains, [0, 1, 2], [chance.choice([0, 1, 2, 7])]], 4)
    listed = list(map(values_in, domains))
    kinds = [kind or chance.choice(KINDS + NEWER_KINDS), "linear"]
    calls = [random_call(chance, listed, x, 4) for x in kinds]
    return Described(domains, calls, chance.sample(range(4), chance.choice([0, 0, 1])))


def with_objective(chance, instance):
    """The model with a sum to minimise or maximise, which may name a variable twice."""
    variables = chance.choices(range(len(instance.domains)), k=chance.choice([0, 1, 2, 3, 3, 4]))
    factors = [chance.choice([1, 1, -1, 2, -3, 40, 0]) for _ in variables]
    call = chance.choice(["minimise", "maximise"]), variables, factors
    return Described(instance.domains, [*instance.calls, call], instance.helpers)


def optimum(instance, found):
    """The best objective among these solutions of a model from `with_objective`, or None."""
    sense, variables, factors = instance.calls[-1]
    sums = (sum(f * one[v] for v, f in zip(variables, factors, strict=True)) for one in found)
    return (min if sense == "minimise" else max)(sums, default=None)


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
