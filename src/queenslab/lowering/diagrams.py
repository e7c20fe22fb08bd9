"""A constraint on many variables as a walk through them, one at a time.

state  all that the values so far mean for the rest, such as a partial sum
step   (state before, index of the variable's value, state after); states are numbered from 0

A combination is allowed if steps lead from state 0 through all the variables.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Any

from queenslab.core.constraints import Linear, Table
from queenslab.limits import MAX_STEPS

Step = tuple[int, int, int]
Spend = Callable[[int], None]
Domains = Sequence[Sequence[int]]

SAFE, LOST = "safe", "lost"
"""The states after which every combination is allowed, and none is."""


class TooLargeError(Exception):
    pass


def linear_steps(linear: Linear, domains: Domains, spend: Spend) -> list[list[Step]]:
    least, most = (
        [*accumulate(reversed(ends), initial=0)][::-1] for ends in zip(*linear.spans, strict=True)
    )
    factors, relation, total = linear.coefficients, linear.relation, linear.total

    def after(place: int, so_far: int, value: int) -> Hashable:
        so_far += factors[place] * value
        low, high = so_far + least[place + 1], so_far + most[place + 1]
        if relation == "<=":
            return SAFE if high <= total else LOST if low > total else so_far
        if relation == ">=":
            return SAFE if low >= total else LOST if high < total else so_far
        if not low <= total <= high:
            return LOST if relation == "==" else SAFE
        return so_far if low < high else SAFE if relation == "==" else LOST

    return _steps(0, after, domains, spend)


def forbidden_steps(table: Table, domains: Domains, spend: Spend) -> list[list[Step]]:
    """A state is the start of some forbidden tuples, by its number in a trie."""
    spend(len(table.tuples) * len(domains))
    trie: dict[tuple[int, int], Hashable] = {}
    for *first, last in table.tuples:
        node: Any = 0
        for value in first:
            node = trie.setdefault((node, value), len(trie) + 1)
        trie[node, last] = LOST
    return _steps(0, lambda _, node, value: trie.get((node, value), SAFE), domains, spend)


def _steps(
    start: Hashable, after: Callable[[int, Any, int], Hashable], domains: Domains, spend: Spend
) -> list[list[Step]]:
    """Each variable's steps. No state is a dead end, and no two have the same future."""
    layers, states, tried = [], {start: None}, 0
    for place, domain in enumerate(domains):
        if (tried := tried + len(states) * len(domain)) > MAX_STEPS:
            raise TooLargeError(
                f"it is past the limit of {MAX_STEPS:,} steps between partial results"
            )
        spend(len(states) * len(domain))
        layer = {
            state: [SAFE if state is SAFE else after(place, state, value) for value in domain]
            for state in states
        }
        layers.append(layer)
        states = {state: None for row in layer.values() for state in row if state is not LOST}
    found: list[list[Step]] = []
    number: dict[Hashable, int] = {SAFE: 0}
    for layer in reversed(layers):
        futures: dict[tuple[tuple[int, int], ...], int] = {}
        later, number = number, {}
        for state, row in layer.items():
            if future := tuple((i, later[to]) for i, to in enumerate(row) if to in later):
                number[state] = futures.setdefault(future, len(futures))
        found.append([(state, *move) for future, state in futures.items() for move in future])
    return found[::-1]


def long_part(steps: list[list[Step]], ratio: int) -> int:
    """How many variables come before those whose walks are at most `ratio` times their steps."""
    ways, size = Counter([0]), 0
    for place in reversed(range(len(steps))):
        ways, later, size = Counter(), ways, size + len(steps[place])
        for before, _, after in steps[place]:
            ways[before] += later[after]
        if ways.total() > ratio * size:
            return place + 1
    return 0


def walks(steps: list[list[Step]], spend: Spend) -> list[tuple[int, ...]]:
    """Each way to the end: the state that it starts from, and its values."""
    rows: dict[int, list[tuple[int, ...]]] = {0: [()]}
    for layer in reversed(steps):
        rows, later = defaultdict(list), rows
        for before, value, after in layer:
            spend(len(later[after]))
            rows[before] += [(value, *row) for row in later[after]]
    return [(state, *row) for state, own in rows.items() for row in own]
