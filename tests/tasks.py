"""Tasks that no harness would make: with a made-up model, or a clock that counts looks."""

import itertools
import math

import numpy as np

from models import Described
from queenslab import Task
from queenslab.core.model import AllDifferentModel


class Hurried(Task):
    """Its time runs out after so many looks at the clock, however fast the machine is."""

    def __init__(self, instance, mode="solve", looks=0):
        super().__init__(instance, mode)
        self.looks = looks

    @property
    def seconds_left(self):
        self.looks -= 1
        return math.inf if self.looks >= 0 else 0.0


class ModelTask(Task):
    """`constraints` lists each one's (variable, offset) pairs. A solution is a tuple of values."""

    def __init__(self, domains, constraints, mode="solve", seed=0):
        super().__init__(Described([[0]]), mode, seed=seed)
        values = np.array(sorted({value for domain in domains for value in domain}), np.int64)
        allowed = np.array([np.isin(values, domain) for domain in domains], bool)
        pairs = [np.array(scope, np.int64).reshape(-1, 2).T.copy() for scope in constraints]
        self._folded = AllDifferentModel.from_table(np.arange(len(domains)), values, allowed, pairs)

    def solution(self, values):
        return tuple(map(int, values))


def random_model(chance):
    """Domains with gaps, and constraints with too few, enough or spare values.

    A variable may be in a constraint twice, mostly with two offsets and now and then with one.
    """
    variables, stride = chance.randint(1, 5), chance.choice([1, 1, 1, 50])
    values = range(lowest := chance.choice([0, 0, -2, 61]), lowest + 4 * stride, stride)
    domains = [[x for x in values if chance.random() < 0.75] for _ in range(variables)]
    constraints = []
    for _ in range(chance.randint(1, 6)):
        members = chance.sample(range(variables), chance.randint(0, min(variables, 4)))
        scope = [(member, stride * chance.choice([0, 0, 0, -1, 2])) for member in members]
        for member, offset in scope[: chance.choice([0, 0, 1, 2])]:
            scope.append((member, offset + stride * chance.choices([0, 1, -2], [1, 9, 9])[0]))
        constraints.append(chance.sample(scope, len(scope)))
    return domains, constraints


def crowded_model(chance):
    """Latin-like, with each variable in many constraints and a tree that takes some searching."""
    size, stride = chance.randint(3, 4), chance.choice([1, 1, 21, 64])
    domains = [[stride * x for x in range(size)] for _ in range(7)]
    scopes = (chance.sample(range(7), chance.choice([2, 2, size])) for _ in range(14))
    offsets = [0, 0, 0, stride, -stride]
    return domains, [
        [(v, chance.choice(offsets) if len(scope) == 2 else 0) for v in scope] for scope in scopes
    ]


def model_solutions(domains, constraints):
    return [
        values
        for values in itertools.product(*domains)
        if all(len({values[v] + offset for v, offset in c}) == len(c) for c in constraints)
    ]


def langford(n):
    """Where the first k stands, for each k. The second stands k + 1 places further on."""
    domains = [list(range(2 * n - k - 1)) for k in range(1, n + 1)]
    return domains, [[(k - 1, offset) for k in range(1, n + 1) for offset in (0, k + 1)]]
