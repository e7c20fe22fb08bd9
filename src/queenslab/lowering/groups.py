"""The one lowering: every kind of constraint as at-most-one and exactly-one groups.

hidden  a variable that the lowering adds. The real ones determine it, so counts are kept

Here a value goes by its index in its variable's domain, and a row is a tuple of those.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from queenslab.core.constraints import Choices, Constraint, Linear, Table
from queenslab.core.instance import Instance, has_own_model
from queenslab.core.model import HIDDEN, Groups, Model
from queenslab.errors import DeclinedError
from queenslab.limits import MAX_ALL_DIFFERENT_SIZE, MAX_LOWERED_SIZE
from queenslab.lowering.diagrams import (
    Step,
    TooLargeError,
    forbidden_steps,
    linear_steps,
    long_part,
    walks,
)

Rows = Sequence[Sequence[int]]

LARGEST_BASE = 256
"""A larger domain is tied to a table digit by digit, which takes far fewer hidden variables."""
SMALL_PAIR, DENSE_PAIR = 4096, 16
"""Two variables need no hidden one with so few combinations, or so few for each allowed one."""
ONE_TABLE = 8
"""The most rows for each step of a chain that becomes one table."""


def lowered(model: Model, instance: Instance) -> Model:
    """The instance's model with no `others`: its `groups` say it all."""
    if not has_own_model(type(instance)):
        _require_small_groups(model, instance)
    if not model.others:
        return model
    lowering = _Lowering(model)
    for constraint in model.others:
        try:
            lowering.add(constraint)
        except TooLargeError as error:
            raise DeclinedError(
                f"cannot lower {constraint}: {error}. Use smaller domains or coefficients, or a "
                "solver with its own form of the constraint, such as cpsat"
            ) from None
    sizes = np.diff(lowering.starts[len(model.variables) :])
    return replace(
        model,
        variables=np.concatenate([model.variables, np.full(len(sizes), HIDDEN)]),
        starts=np.array(lowering.starts, np.int64),
        values=np.concatenate([model.values, *map(np.arange, sizes)]),
        others=(),
        added=Groups.from_lists(lowering.groups, lowering.exact),
    )


def _require_small_groups(model: Model, instance: Instance) -> None:
    """An all-different is short to state, but has an entry for each value of each member."""
    if np.diff(model.starts)[model.members].sum() > MAX_ALL_DIFFERENT_SIZE:
        different = (one for one in instance.stated.constraints if one.kind == "all_different")
        longest = max(different, key=lambda one: len(one.variables))
        raise DeclinedError(
            f"cannot lower {longest}: the model's all-different constraints are past the limit "
            f"of {MAX_ALL_DIFFERENT_SIZE:,} entries. cpsat:model=integer takes them as they are"
        )


class _Digit(NamedTuple):
    """One place of a variable's value. Literal `negations[d]` says that the digit is not d."""

    unit: int
    negations: list[int]


class _Lowering:
    def __init__(self, model: Model) -> None:
        self.domains = model.domains()
        self.starts: list[int] = model.starts.tolist()
        self.groups: list[Sequence[int]] = []
        self.exact: list[bool] = []
        self.index = cache(lambda v: {value: i for i, value in enumerate(self.domains[v])})
        self.digits = cache(self._digits)
        self.spent = 0

    def add(self, constraint: Constraint) -> None:
        variables = constraint.variables
        match constraint:
            case Choices():
                choices = zip(variables, constraint.values, strict=True)
                self._group(
                    [self.starts[v] + self.index(v)[x] for v, x in choices], constraint.exact
                )
            case Table() if constraint.allowed or len(variables) == 2:
                self._spend(len(constraint.tuples))
                indices = list(map(self.index, variables))
                rows = sorted(tuple(map(dict.__getitem__, indices, r)) for r in constraint.tuples)
                (self._table if constraint.allowed else self._forbidden_pairs)(variables, rows)
            case Table():
                domains = [self.domains[v] for v in variables]
                self._chain(variables, forbidden_steps(constraint, domains, self._spend))
            case Linear():
                linear = _widest_first(constraint)
                domains = [self.domains[v] for v in linear.variables]
                self._chain(linear.variables, linear_steps(linear, domains, self._spend))

    def _spend(self, size: int) -> None:
        self.spent += size
        if self.spent > MAX_LOWERED_SIZE:
            raise TooLargeError(
                f"with it, the model is past the limit of {MAX_LOWERED_SIZE:,} entries"
            )

    def _group(self, literals: Sequence[int], exact: bool) -> None:
        self._spend(len(literals))
        self.groups.append(literals)
        self.exact.append(exact)

    def _hidden(self, size: int) -> int:
        self._spend(size)
        self.starts.append(self.starts[-1] + size)
        return len(self.starts) - 2

    def _size(self, variable: int) -> int:
        return self.starts[variable + 1] - self.starts[variable]

    def _chain(self, variables: Sequence[int], steps: list[list[Step]]) -> None:
        """A table for each variable's steps, with a hidden variable for the state in between.

        The first variable stands for the state after it. What is left of the chain becomes one
        table as soon as that is small, since it prunes better.
        """
        if not steps[0]:
            self._group([], exact=True)
            return
        leading = defaultdict(list)
        for _, value, after in steps[0]:
            leading[after].append(value)
        second = [(x, value, after) for before, value, after in steps[1] for x in leading[before]]
        state, steps = variables[0], [second, *steps[2:]]
        chained = long_part(steps, ONE_TABLE)
        for variable, rows in zip(variables[1:], steps[:chained], strict=False):
            before, state = state, self._hidden(1 + max(row[2] for row in rows))
            self._table((before, variable, state), rows)
        self._table((state, *variables[1 + chained :]), walks(steps[chained:], self._spend))

    def _table(self, variables: Sequence[int], rows: Rows) -> None:
        """Allow just these rows, which all differ."""
        if len(variables) == 2:
            height, width = map(self._size, variables)
            if height * width <= max(SMALL_PAIR, DENSE_PAIR * len(rows)):
                self._allowed_pairs(variables, rows)
                return
        chosen = self._hidden(len(rows))
        for variable, column in zip(variables, zip(*rows, strict=True), strict=True):
            for digit in self.digits(variable):
                self._mirror(digit, chosen, column)

    def _digits(self, variable: int) -> list[_Digit]:
        """All tables share these. Through them, a value that no row has is ruled out at once."""
        size, first, length = self._size(variable), self.starts[variable], 1
        if size <= 2:
            return [_Digit(1, [first + 1, first])] if size == 2 else []
        while LARGEST_BASE**length < size:
            length += 1
        base = next(base for base in range(2, LARGEST_BASE + 1) if base**length >= size)
        digits = [
            _Digit(base**power, [self.starts[self._hidden(2)] for _ in range(base)])
            for power in range(length)
        ]
        for digit in digits:
            self._mirror(digit, variable, range(size))
        return digits

    def _mirror(self, digit: _Digit, variable: int, numbers: Sequence[int]) -> None:
        """The digit is that of the number which the variable picks."""
        groups = [[negation] for negation in digit.negations]
        for literal, number in enumerate(numbers, self.starts[variable]):
            groups[number // digit.unit % len(groups)].append(literal)
        for group in groups:
            self._group(group, exact=True)

    def _allowed_pairs(self, variables: Sequence[int], rows: Rows) -> None:
        height, width = map(self._size, variables)
        self._spend(height * width)
        forbidden = [set(range(width)) for _ in range(height)]
        for a, b in rows:
            forbidden[a].remove(b)
        self._forbid(variables, enumerate(map(sorted, forbidden)))

    def _forbidden_pairs(self, variables: Sequence[int], rows: Rows) -> None:
        forbidden = defaultdict(list)
        for a, b in rows:
            forbidden[a].append(b)
        self._forbid(variables, forbidden.items())

    def _forbid(self, variables: Sequence[int], forbidden: Iterable[tuple[int, list[int]]]) -> None:
        """A variable takes one value, so all that forbid the same share a group with those."""
        first, second = (self.starts[variable] for variable in variables)
        alike = defaultdict(list)
        for a, others in forbidden:
            alike[tuple(others)].append(first + a)
        for shared, literals in alike.items():
            if shared:
                self._group(literals + [second + b for b in shared], exact=False)


def _widest_first(linear: Linear) -> Linear:
    """Then few partial sums are both within reach of the total and short of being safe."""
    terms = zip(linear.variables, linear.coefficients, linear.spans, strict=True)
    variables, factors, spans = zip(*sorted(terms, key=lambda t: t[2][0] - t[2][1]), strict=True)
    return replace(linear, variables=variables, coefficients=factors, spans=spans)
