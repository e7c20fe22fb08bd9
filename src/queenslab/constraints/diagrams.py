"""A constraint on many variables as a chain of tables, by walking through them one at a time.

state  all that the values so far mean for the rest, such as a partial sum
step   (state before, the variable's value, state after); states are numbered from 0

A combination is allowed if steps lead from state 0 through all the variables.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from queenslab.constraints.constraint import Decomposition
from queenslab.constraints.domains import Domains, require
from queenslab.limits import MAX_STEPS

Step = tuple[int, int, int]
After = Callable[[int, Any, int], Hashable]
"""From a variable's place, the state before it and its value, to the state after it."""

SAFE, LOST = "safe", "lost"
"""The states after which every combination is allowed, and none is."""
ONE_TABLE = 8
"""The most rows for each step of a chain that becomes one table."""


def by_diagram(model: Decomposition, variables: Sequence[int], after: After) -> bool:
    """State a table for each variable's steps, with a hidden variable for the state in between.

    The first variable stands for the state after it. What is left of the chain becomes one table
    as soon as that is small, since it prunes better. Returns False if there are too many steps.
    """
    if (steps := _steps(model.domains, variables, after)) is None:
        return False
    require(steps[0])
    if len(variables) == 1:
        model.table(variables, [(value,) for _, value, _ in steps[0]])
        return True
    leading = defaultdict(list)
    for _, value, state in steps[0]:
        leading[state].append(value)
    second = [(x, value, state) for before, value, state in steps[1] for x in leading[before]]
    state, steps = variables[0], [second, *steps[2:]]
    chained = _long_part(steps)
    for variable, rows in zip(variables[1:], steps[:chained], strict=False):
        before, state = state, model.hidden(range(1 + max(row[2] for row in rows)))
        model.table((before, variable, state), rows)
    model.table((state, *variables[1 + chained :]), _walks(model.domains, steps[chained:]))
    return True


def _steps(domains: Domains, variables: Sequence[int], after: After) -> list[list[Step]] | None:
    """Each variable's steps. No state is a dead end, and no two have the same future."""
    layers, tried = [], 0
    states: dict[Hashable, None] = {0: None}
    for place, values in enumerate(map(domains.values, variables)):
        if (tried := tried + len(states) * len(values)) > MAX_STEPS:
            return None
        domains.spend(len(states) * len(values) // 2)
        layer = {
            state: [SAFE if state is SAFE else after(place, state, value) for value in values]
            for state in states
        }
        layers.append((values, layer))
        states = {state: None for row in layer.values() for state in row if state is not LOST}
    found: list[list[Step]] = []
    number: dict[Hashable, int] = {SAFE: 0}
    for values, layer in reversed(layers):
        futures: dict[tuple[tuple[int, int], ...], int] = {}
        later, number = number, {}
        for state, row in layer.items():
            moves = zip(values, row, strict=True)
            if future := tuple((value, later[to]) for value, to in moves if to in later):
                number[state] = futures.setdefault(future, len(futures))
        found.append([(state, *move) for future, state in futures.items() for move in future])
    return found[::-1]


def _long_part(steps: list[list[Step]]) -> int:
    """How many variables come before those whose walks are few enough for one table."""
    ways, size = Counter([0]), 0
    for place in reversed(range(len(steps))):
        ways, later, size = Counter(), ways, size + len(steps[place])
        for before, _, after in steps[place]:
            ways[before] += later[after]
        if ways.total() > ONE_TABLE * size:
            return place + 1
    return 0


def _walks(domains: Domains, steps: list[list[Step]]) -> list[tuple[int, ...]]:
    """Each way to the end: the state that it starts from, and its values."""
    rows: dict[int, list[tuple[int, ...]]] = {0: [()]}
    for layer in reversed(steps):
        rows, later = defaultdict(list), rows
        for before, value, after in layer:
            domains.spend(len(later[after]))
            rows[before] += [(value, *row) for row in later[after]]
    return [(state, *row) for state, own in rows.items() for row in own]
