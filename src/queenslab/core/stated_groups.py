"""The groups that follow from the rules as stated, for checking and telling counting arguments.

choice   a variable of the instance, and a value
settled  a variable that has one value, once the constraints on it alone are applied
open     a choice that no constraint rules out, given the settled variables

On a plain model this rules out all that folding does, but shares no code with it, and so none of
its mistakes.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from queenslab.constraints.all_different import AllDifferent
from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.linear import Linear
from queenslab.constraints.table import Table
from queenslab.core.instance import Instance
from queenslab.errors import DeclinedError

Choice = tuple[int, int]

MOST_CHOICES = 250_000
"""Those of a 500 × 500 board, which takes about two seconds."""
MOST_STEPS = 8 * MOST_CHOICES
"""Entries of groups, and looks at a pair of choices."""


class StatedGroup(NamedTuple):
    """Open choices of which a solution makes at most one, or if `exact`, exactly one.

    `constraint` is a place in the stated list. Without one, the group is the domain of the
    variable `which`. In an all-different, `which` is the value, with its offset, that they share.
    """

    choices: frozenset[Choice]
    exact: bool
    constraint: int | None
    which: int = 0


class StatedGroups:
    """With `only`, no other variable counts as settled, and what a group can say is left to it."""

    def __init__(self, instance: Instance, only: Container[int] | None = None) -> None:
        _require_few_choices(instance)
        self._stated = stated = instance.stated
        self._only = only
        self._steps = 0
        self._hopeless = False
        self.domains = [set(domain) for domain in stated.domains]
        """Each variable's open values."""
        self._values: list[int | None] = [None] * len(self.domains)
        for constraint in stated.constraints:
            if len(set(constraint.variables)) == 1:
                self._narrow(constraint)
        for variable, domain in enumerate(self.domains):
            if len(domain) == 1 and self._may_settle(variable):
                [self._values[variable]] = domain
        for constraint in stated.constraints:
            self._narrow(constraint)
        self.groups = [
            StatedGroup(frozenset((variable, x) for x in domain), True, None, variable)
            for variable, domain in enumerate(self.domains)
        ]
        for number, constraint in enumerate(stated.constraints):
            self.groups += self._groups_of(number, constraint)
        self.contradictory = self._hopeless or any(g.exact and not g.choices for g in self.groups)
        """Whether some rule can no longer be met. Then anything is true of every solution."""

    def is_open(self, choice: Choice) -> bool:
        return choice[1] in self.domains[choice[0]]

    def is_settled(self, variable: int) -> bool:
        return self._values[variable] is not None

    def at_least_one(self, choices: Collection[Choice]) -> bool:
        """Whether the rules show that every solution makes one of these choices."""
        listed, near = frozenset(choices), self._groups_with
        return self.contradictory or any(
            group.exact and group.choices <= listed for x in choices for group in near.get(x, ())
        )

    def at_most_one(self, choices: Collection[Choice]) -> bool:
        """Whether the rules show that no solution makes two of these choices."""
        listed = frozenset(filter(self.is_open, choices))
        if self.contradictory or not listed:
            return True
        within = (listed <= group.choices for group in self._groups_with[min(listed)])
        return any(within) or self._forbidden_pairs(listed)

    @cached_property
    def _groups_with(self) -> dict[Choice, list[StatedGroup]]:
        found = defaultdict(list)
        for group in self.groups:
            for choice in group.choices:
                found[choice].append(group)
        return found

    @cached_property
    def _constraints_on(self) -> dict[frozenset[int], list[Constraint]]:
        """The tables and sums, by the variables that they still depend on."""
        found: dict[frozenset[int], list[Constraint]] = defaultdict(list)
        for constraint in self._stated.constraints:
            if isinstance(constraint, Table | Linear):
                found[frozenset(self._unsettled(constraint))].append(constraint)
        return found

    def _forbidden_pairs(self, choices: frozenset[Choice]) -> bool:
        variables = frozenset(variable for variable, _ in choices)
        if len(variables) != 2:
            return False
        first, second = ([x for x in choices if x[0] == variable] for variable in variables)
        constraints = self._constraints_on.get(variables, [])
        self._spend(len(first) * len(second) * len(constraints))
        return all(
            any(self._breaks(constraint, pair) for constraint in constraints)
            for pair in product(first, second)
        )

    def _may_settle(self, variable: int) -> bool:
        return self._only is None or variable in self._only

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise DeclinedError(f"checking a certificate would take over {MOST_STEPS:,} steps")

    def _unsettled(self, constraint: Constraint) -> set[int]:
        variables = _factors(constraint) if isinstance(constraint, Linear) else constraint.variables
        return {variable for variable in variables if self._values[variable] is None}

    def _breaks(self, constraint: Constraint, choices: Iterable[Choice]) -> bool:
        """The choices must be for all of its unsettled variables."""
        values = dict(choices)
        for variable in constraint.variables:
            # What is neither chosen nor settled cancels out of a sum, so any value will do.
            values.setdefault(variable, self._values[variable] or 0)
        return constraint.broken(values)  # type: ignore[arg-type]

    def _narrow(self, constraint: Constraint) -> None:
        if isinstance(constraint, AllDifferent):
            self._narrow_different(constraint)
        elif isinstance(constraint, Choices):
            self._narrow_choices(constraint)
        elif not (unsettled := self._unsettled(constraint)):
            self._hopeless |= self._breaks(constraint, [])
        elif len(unsettled) == 1:
            [v] = unsettled
            self.domains[v] = {x for x in self.domains[v] if not self._breaks(constraint, [(v, x)])}

    def _narrow_different(self, constraint: AllDifferent) -> None:
        terms = list(zip(constraint.variables, constraint.offsets, strict=True))
        taken = [x + offset for v, offset in terms if (x := self._values[v]) is not None]
        self._hopeless |= len(set(taken)) < len(taken) or len(set(terms)) < len(terms)
        closed = set(taken)
        for variable, offset in terms if closed else ():
            if self._values[variable] is None:
                self._spend(len(domain := self.domains[variable]))
                self.domains[variable] = {x for x in domain if x + offset not in closed}

    def _narrow_choices(self, constraint: Choices) -> None:
        times = Counter(zip(constraint.variables, constraint.values, strict=True))
        made = sum(count for (v, x), count in times.items() if self._values[v] == x)
        self._hopeless |= made > 1
        for (variable, value), count in times.items():
            if self._values[variable] is None and made + count > 1:
                self.domains[variable].discard(value)
        if constraint.exact and not made and len(unsettled := self._unsettled(constraint)) == 1:
            [last] = unsettled
            if self._may_settle(last):
                self.domains[last] &= {value for variable, value in times if variable == last}

    def _groups_of(self, number: int, constraint: Constraint) -> Iterator[StatedGroup]:
        match constraint:
            case AllDifferent():
                sharing = defaultdict(list)
                for variable, offset in zip(constraint.variables, constraint.offsets, strict=True):
                    self._spend(len(self.domains[variable]))
                    for value in self.domains[variable]:
                        sharing[value + offset].append((variable, value))
                spare = len(sharing) - len(constraint.variables)
                self._hopeless |= spare < 0
                for value in sorted(sharing):
                    yield StatedGroup(frozenset(sharing[value]), spare == 0, number, value)
            case Choices():
                choices = zip(constraint.variables, constraint.values, strict=True)
                listed = frozenset(filter(self.is_open, choices))
                yield StatedGroup(listed, constraint.exact, number)
            case Table(allowed=True):
                rows = (zip(constraint.variables, row, strict=True) for row in constraint.tuples)
                self._hopeless |= not any(map(self._can_all_be_made, rows))
            case Linear():
                self._hopeless |= self._out_of_reach(constraint)
            case _:
                pass  # It gives no group, and an argument without it is still sound.

    def _can_all_be_made(self, choices: Iterable[Choice]) -> bool:
        distinct = set(choices)
        return all(map(self.is_open, distinct)) and len(dict(distinct)) == len(distinct)

    def _out_of_reach(self, linear: Linear) -> bool:
        terms = [[f * x for x in self.domains[v]] or [0] for v, f in _factors(linear).items()]
        least, most = sum(map(min, terms)), sum(map(max, terms))
        if linear.relation == "!=":
            return least == most == linear.total
        too_high, too_low = least > linear.total, most < linear.total
        return (too_high and linear.relation != ">=") or (too_low and linear.relation != "<=")


def _factors(linear: Linear) -> dict[int, int]:
    """Each variable's coefficients added up, unless they cancel."""
    factors: Counter[int] = Counter()
    for variable, factor in zip(linear.variables, linear.coefficients, strict=True):
        factors[variable] += factor
    return {variable: factor for variable, factor in factors.items() if factor}


def _require_few_choices(instance: Instance) -> None:
    if (size := sum(map(len, instance.possible_values()))) > MOST_CHOICES:
        raise DeclinedError(
            f"a certificate is checked on up to {MOST_CHOICES:,} choices, and this has {size:,}"
        )
