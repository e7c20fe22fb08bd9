"""Min-conflicts for any model: a variable in conflict moves to its value with the fewest.

slot  an all-different with a shifted value, which one variable at most should hold

A broken constraint or a crowded slot weighs more each time that a repair finds nothing better,
which lifts the search out of a local minimum (Morris's breakout).
"""

import random
from collections import defaultdict
from collections.abc import Hashable

from queenslab import Task
from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.linear import Linear
from queenslab.core.instance import Solution
from queenslab_solvers.textbook import memberships


class Repairs:
    def __init__(self, task: Task, noise: float) -> None:
        self.task, self.noise, self.chance = task, noise, random.Random(task.seed)
        model = task.stated
        self.domains, self.others = model.domains(), model.others
        self.size, self.hopeless, self.steps = len(self.domains), not all(self.domains), 0
        self.patience = 2000 + 100 * self.size
        self.memberships = memberships(model)
        self.covering: list[list[int]] = [[] for _ in self.domains]
        for number, constraint in enumerate(model.others):
            for variable in set(constraint.variables):
                self.covering[variable].append(number)
        self.values: list[int | None] = [None] * self.size
        self.holders: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        self.weights: dict[Hashable, int] = {}
        self.troubles: dict[Hashable, list[int]] = {}
        """The crowded slots and the numbers of the broken constraints, with their variables."""
        self.placed = 0

    def advance(self, budget: int) -> bool:
        """Place or repair one variable, and say whether all is well."""
        if self.placed < self.size:
            self.put(self.placed, self.best(self.placed))
            self.placed += 1
        elif self.troubles:
            self.steps += 1
            self.repair(self.chance.choice(self.chance.choice(list(self.troubles.values()))))
        return self.placed == self.size and not self.troubles

    def repair(self, variable: int) -> None:
        before = self.lift(variable)
        wanders = self.chance.random() < self.noise
        value = self.chance.choice(self.domains[variable]) if wanders else self.best(variable)
        stuck = not wanders and self.cost(variable, value) >= self.cost(variable, before)
        self.put(variable, value)
        for key in (*self.slots(variable, value), *self.covering[variable]) if stuck else ():
            if key in self.troubles:
                self.weights[key] = self.weights.get(key, 1) + 1

    def best(self, variable: int) -> int:
        return min(
            self.domains[variable], key=lambda x: (self.cost(variable, x), self.chance.random())
        )

    def cost(self, variable: int, value: int) -> float:
        """The weight of the conflicts that a lifted variable would have with this value."""
        weight, held = self.weights.get, self.holders.get
        cost: float = sum(weight(x, 1) * len(held(x, ())) for x in self.slots(variable, value))
        self.values[variable] = value
        for number in self.covering[variable]:
            cost += weight(number, 1) * distance(self.others[number], self.values)
        self.values[variable] = None
        return cost

    def slots(self, variable: int, value: int) -> list[tuple[int, int]]:
        return [(constraint, value + offset) for constraint, offset in self.memberships[variable]]

    def lift(self, variable: int) -> int:
        value, self.values[variable] = self.values[variable], None
        assert value is not None
        for slot in self.slots(variable, value):
            self.holders[slot].remove(variable)
            if len(self.holders[slot]) < 2:
                self.troubles.pop(slot, None)
        return value

    def put(self, variable: int, value: int) -> None:
        self.values[variable] = value
        for slot in self.slots(variable, value):
            self.holders[slot].append(variable)
            if len(self.holders[slot]) > 1:
                self.troubles[slot] = self.holders[slot]
        for number in self.covering[variable]:
            if self.others[number].broken(self.values):
                self.troubles[number] = list(self.others[number].variables)
            else:
                self.troubles.pop(number, None)

    def solution(self) -> Solution:
        return self.task.solution(value for value in self.values if value is not None)


def distance(constraint: Constraint, values: list[int | None]) -> float:
    """0 if it is not broken. A sum or a choice that is further off counts for more."""
    if not constraint.broken(values):
        return 0
    own = [values[variable] for variable in constraint.variables]
    if isinstance(constraint, Choices):
        return max(1, sum(x == y for x, y in zip(own, constraint.values, strict=True)) - 1)
    if isinstance(constraint, Linear) and None not in own:
        total = sum(f * (x or 0) for f, x in zip(constraint.coefficients, own, strict=True))
        return 1 + abs(total - constraint.total) / max(map(abs, constraint.coefficients))
    return 1
