"""A model as groups alone, for the solvers that ask for `task.model`.

Every kind is first decomposed into all-different, choices and tables. Here a value goes by its
index in its variable's domain, and a row is a tuple of those.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from queenslab.constraints.builder import KINDS
from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.domains import Domains, TooLargeError
from queenslab.constraints.form import Form
from queenslab.constraints.table import Table
from queenslab.core.groups import Groups
from queenslab.core.model import HIDDEN, AllDifferentModel, Grouped, GroupModel, Stated
from queenslab.errors import DeclinedError
from queenslab.limits import MAX_ALL_DIFFERENT_SIZE, MAX_LOWERED_SIZE, WIDE
from queenslab.lowering.decomposition import decomposed

Rows = Sequence[Sequence[int]]

LARGEST_BASE = 256
"""A larger domain is tied to a table digit by digit, which takes far fewer hidden variables."""
SMALL_PAIR, DENSE_PAIR = 4096, 16
"""Two variables need no hidden one with so few combinations, or so few for each allowed one."""
_KINDS = tuple(kind for kind in KINDS if kind != "linear")


def lowered(model: Stated, widest: int | None = WIDE) -> Grouped:
    """A model whose `groups` say it all. A range of more than `widest` values becomes bits."""
    model = decomposed(model, Form(_KINDS, widest or WIDE, _is_long_and_forbidden))
    if isinstance(model, AllDifferentModel):
        return model
    _require_small_groups(model)
    lowering = _Lowering(model.compact_domains)
    for constraint in model.others:
        try:
            lowering.add(constraint)
        except TooLargeError as error:
            raise DeclinedError(
                f"cannot lower {constraint}: {error}. Use smaller domains or coefficients, or a "
                "solver that takes it as it is, such as cpsat"
            ) from None
    hidden = list(map(range, np.diff(lowering.starts[len(model.variables) :])))
    variables = np.concatenate([model.variables, np.full(len(hidden), HIDDEN)])
    domains, shared = [*model.compact_domains, *hidden], model.shared_fields()
    arrays = AllDifferentModel.from_lists(variables, domains, model.different, **shared)
    if not model.others:
        return arrays
    added = Groups.from_lists(lowering.groups, lowering.exact)
    groups = arrays.groups + added
    return GroupModel(variables, arrays.starts, arrays.values, groups, added, **shared)


def all_different_part(model: Stated) -> AllDifferentModel:
    """The model without its `others`."""
    if isinstance(model, AllDifferentModel):
        return model
    _require_small_groups(model)
    domains, shared = model.compact_domains, model.shared_fields()
    return AllDifferentModel.from_lists(model.variables, domains, model.different, **shared)


def without_wide(model: Stated) -> tuple[Stated, dict[int, Sequence[int]]]:
    """A looser model, in which nothing constrains the wide variables, and their ranges.

    There, each has a single value, which means nothing.
    """
    if isinstance(model, AllDifferentModel):
        return model, {}
    domains = Domains(model.compact_domains, WIDE)
    wide = {v: domains.values(v) for v in range(len(domains)) if domains.is_wide(v)}
    looser = replace(
        model,
        compact_domains=[xs[:1] if v in wide else xs for v, xs in enumerate(model.compact_domains)],
        different=tuple(one for one in model.different if wide.keys().isdisjoint(one.variables)),
        others=tuple(one for one in model.others if wide.keys().isdisjoint(one.variables)),
    )
    return looser, wide


def _is_long_and_forbidden(constraint: Constraint) -> bool:
    is_long = len(constraint.variables) > 2
    return is_long and isinstance(constraint, Table) and not constraint.allowed


def _require_small_groups(model: Stated) -> None:
    """An all-different is short to state, but has an entry for each value of each member."""
    sizes = list(map(len, model.compact_domains))
    if sum(sizes[v] for one in model.different for v in one.variables) > MAX_ALL_DIFFERENT_SIZE:
        longest = max(model.different, key=lambda one: len(one.variables))
        raise DeclinedError(
            f"cannot lower {longest}: the model's all-different constraints are past the limit "
            f"of {MAX_ALL_DIFFERENT_SIZE:,} entries. cpsat:model=integer takes them as they are"
        )


class _Digit(NamedTuple):
    """One place of a variable's value. Literal `negations[d]` says that the digit is not d."""

    unit: int
    negations: list[int]


class _Lowering:
    def __init__(self, domains: Sequence[Sequence[int]]) -> None:
        self.domains = domains
        self.starts = list(accumulate(map(len, domains), initial=0))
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
            case Table():
                self._spend(len(constraint.tuples))
                indices = list(map(self.index, variables))
                rows = sorted(tuple(map(dict.__getitem__, indices, r)) for r in constraint.tuples)
                (self._table if constraint.allowed else self._forbidden_pairs)(variables, rows)
            case _:
                raise TypeError(f"no groups are known for {constraint}")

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
