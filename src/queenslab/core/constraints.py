"""A problem's constraints as it states them, and the `model` on which it does so.

Nothing here is lowered or folded, so a checker that rests on it shares no fault with those steps.
"""

import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice, product, starmap
from math import ceil
from typing import Any

from queenslab.errors import InputError, brief, place, unknown, whole_number
from queenslab.limits import MAX_MODEL_SIZE, MAX_RULE_COMBINATIONS, MAX_SUM, MAX_VALUE, RULE_WIDTH

KINDS = ("all_different", "linear", "table", "rule", "at_most_one", "exactly_one")
RELATIONS = ("==", "!=", "<=", ">=")

Partial = Sequence[int | None]
"""A value for each of the model's variables, or None where it has none yet."""


@dataclass(frozen=True, slots=True)
class Constraint(ABC):
    """`variables` may name one variable twice. `source` is the file and line that stated it."""

    kind: str
    source: tuple[str, int]
    variables: tuple[int, ...]

    @abstractmethod
    def broken(self, values: Partial) -> bool:
        """Exact once its variables all have values. Before that, true only if no hope is left."""

    def __str__(self) -> str:
        return f"{self.kind} on the variables {brief(list(self.variables))} ({place(*self.source)})"


@dataclass(frozen=True, slots=True)
class AllDifferent(Constraint):
    offsets: tuple[int, ...]

    def broken(self, values: Partial) -> bool:
        terms = zip(self.variables, self.offsets, strict=True)
        taken = [x + offset for variable, offset in terms if (x := values[variable]) is not None]
        return len(set(taken)) < len(taken)


@dataclass(frozen=True, slots=True)
class Linear(Constraint):
    """`spans` has the least and the most that each term can add."""

    coefficients: tuple[int, ...]
    relation: str
    total: int
    spans: tuple[tuple[int, int], ...]

    def broken(self, values: Partial) -> bool:
        least = most = 0
        for variable, factor, span in zip(
            self.variables, self.coefficients, self.spans, strict=True
        ):
            low, high = span if (x := values[variable]) is None else (factor * x, factor * x)
            least, most = least + low, most + high
        if self.relation == "!=":
            return least == most == self.total
        too_high, too_low = least > self.total, most < self.total
        return (too_high and self.relation != ">=") or (too_low and self.relation != "<=")


@dataclass(frozen=True, slots=True)
class Table(Constraint):
    """A table, or a rule that has been tabulated. A tuple may hold values outside the domains."""

    tuples: frozenset[tuple[int, ...]]
    allowed: bool

    def broken(self, values: Partial) -> bool:
        row = tuple(values[variable] for variable in self.variables)
        return None not in row and (row in self.tuples) != self.allowed


@dataclass(frozen=True, slots=True)
class Choices(Constraint):
    """At most one variable has the value beside it, or exactly one. A repeat counts twice."""

    values: tuple[int, ...]

    @property
    def exact(self) -> bool:
        return self.kind == "exactly_one"

    def broken(self, values: Partial) -> bool:
        now = [values[variable] for variable in self.variables]
        made = sum(map(operator.eq, now, self.values))
        return made > 1 or (self.exact and not made and None not in now)


class Builder:
    """What `Instance.build` receives as `model`. docs/problems.md describes each method."""

    def __init__(self) -> None:
        self.domains: list[Sequence[int]] = []
        """Each variable's values, in ascending order."""
        self.constraints: list[Constraint] = []
        self._room = MAX_MODEL_SIZE

    def variable(self, values: Iterable[int]) -> int:
        """A new variable over these integers. Returns its index."""
        if isinstance(values, range) and values.step > 0:
            _numbers("variable", [*values[:1], *values[-1:]])
            self._spend("variable", len(values) + 1)
            self.domains.append(values)
        else:
            self._spend("variable", 1)
            self.domains.append(sorted(set(_numbers("variable", self._items("variable", values)))))
        return len(self.domains) - 1

    def all_different(self, variables: Iterable[int], offsets: Iterable[int] | None = None) -> None:
        """The values plus their offsets differ. A variable may appear twice."""
        kind = "all_different"
        members = self._variables(kind, variables)
        shifts = (0,) * len(members)
        if offsets is not None:
            shifts = self._one_for_each(kind, "offsets", offsets, members)
        self.constraints.append(AllDifferent(kind, _caller(), members, shifts))

    def linear(
        self, variables: Iterable[int], coefficients: Iterable[int], relation: str, total: int
    ) -> None:
        """The sum of the values times their coefficients stands in this relation to the total."""
        members = self._variables("linear", variables)
        factors = self._one_for_each("linear", "coefficients", coefficients, members)
        if relation not in RELATIONS:
            raise unknown("relation", relation, RELATIONS)
        total = whole_number("linear: total", total, -MAX_SUM, MAX_SUM)
        domains = (self.domains[variable] or [0] for variable in members)
        ends = [(f * domain[0], f * domain[-1]) for f, domain in zip(factors, domains, strict=True)]
        if sum(max(map(abs, pair)) for pair in ends) > MAX_SUM:
            raise InputError(f"linear: its terms could add up to over {MAX_SUM:.0e}")
        spans = tuple((min(pair), max(pair)) for pair in ends)
        linear = Linear("linear", _caller(), members, factors, relation, total, spans)
        self.constraints.append(linear)

    def table(
        self, variables: Iterable[int], tuples: Iterable[Iterable[int]], allowed: bool = True
    ) -> None:
        """The allowed, or else the forbidden, combinations."""
        members = self._variables("table", variables)
        rows = self._each("table: tuples", tuples)
        listed = frozenset(self._one_for_each("table", "values", row, members) for row in rows)
        self.constraints.append(Table("table", _caller(), members, listed, bool(allowed)))

    def rule(self, variables: Iterable[int], function: Callable[..., object]) -> None:
        """Any test of a few variables.

        It is tabulated at once, while the names that a lambda uses still have their values.
        """
        members = self._variables("rule", variables)
        if not callable(function):
            raise InputError(f"rule: expected a function, found {brief(function)}")
        places = {variable: place for place, variable in enumerate(dict.fromkeys(members))}
        domains = [self.domains[variable] for variable in places]
        size = 1
        for domain in domains:  # The whole product may have a million digits.
            size = min(size * len(domain), MAX_RULE_COMBINATIONS + 1)
        if size > MAX_RULE_COMBINATIONS:
            raise InputError(
                f"rule: its {len(places)} variables have too many combinations to tabulate; the "
                f"limit is {MAX_RULE_COMBINATIONS:,}. Split it, or use another kind of constraint"
            )
        what = f"rule with {size:,} combinations of {len(members):,} variables"
        self._spend(what, size * max(1, ceil(len(members) / RULE_WIDTH)))

        def rows() -> Iterable[tuple[int, ...]]:
            made = product(*domains) if size else ()
            if len(places) == len(members):
                return made
            return map(operator.itemgetter(*(places[member] for member in members)), made)

        verdicts = [None if x is None else bool(x) for x in starmap(function, rows())]
        if set(verdicts) == {None}:
            raise InputError("rule: the function always returns None; it should return a truth")
        allowed = 2 * verdicts.count(True) <= size
        fewer = compress(rows(), verdicts if allowed else map(operator.not_, verdicts))
        self.constraints.append(Table("rule", _caller(), members, frozenset(fewer), allowed))

    def at_most_one(self, choices: Iterable[tuple[int, int]]) -> None:
        """At most one of these (variable, value) pairs holds."""
        self.constraints.append(Choices("at_most_one", _caller(), *self._choices(choices)))

    def exactly_one(self, choices: Iterable[tuple[int, int]]) -> None:
        """Exactly one of these (variable, value) pairs holds."""
        self.constraints.append(Choices("exactly_one", _caller(), *self._choices(choices)))

    def constraints_by_variable(self) -> list[list[Constraint]]:
        found: list[list[Constraint]] = [[] for _ in self.domains]
        for constraint in self.constraints:
            for variable in set(constraint.variables):
                found[variable].append(constraint)
        return found

    def fault(self, solution: Any) -> str | None:
        """The first domain or constraint that a list of values breaks."""
        size = len(self.domains)
        if not isinstance(solution, list | tuple) or len(solution) != size:
            return f"expected a list of {size} values, found {brief(solution)}"
        for variable, (value, domain) in enumerate(zip(solution, self.domains, strict=True)):
            if type(value) is not int or value not in domain:
                return f"variable {variable} has {brief(value)}, which is not one of its values"
        broken = next((one for one in self.constraints if one.broken(solution)), None)
        return f"it breaks {broken}" if broken else None

    def _spend(self, what: str, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise InputError(
                f"{what}: the model is too large; the limit is {MAX_MODEL_SIZE:,} values, terms "
                "and combinations in all"
            )

    def _items(self, what: str, items: Any) -> list[Any]:
        listed = list(islice(_iterable(what, items), self._room + 1))
        self._spend(what, len(listed))
        return listed

    def _each(self, what: str, items: Any) -> Iterator[Any]:
        """As `_items`, but one at a time, for items that may be large themselves."""
        for item in _iterable(what, items):
            self._spend(what, 1)
            yield item

    def _variables(self, kind: str, variables: Any) -> tuple[int, ...]:
        self._spend(kind, 1)
        members, last = self._items(f"{kind}: variables", variables), len(self.domains) - 1
        for member in members:
            whole = hasattr(member, "__index__") and not isinstance(member, bool)
            if not whole or not 0 <= member <= last:
                made = f"the variables are 0 to {last}" if self.domains else "none is made yet"
                raise InputError(f"{kind}: there is no variable {brief(member)}; {made}")
        return tuple(map(operator.index, members))

    def _one_for_each(
        self, kind: str, what: str, numbers: Any, members: tuple[int, ...]
    ) -> tuple[int, ...]:
        listed = _numbers(f"{kind}: {what}", self._items(f"{kind}: {what}", numbers))
        if len(listed) != len(members):
            raise InputError(f"{kind}: {len(listed)} {what} for {len(members)} variables")
        return listed

    def _choices(self, choices: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
        pairs = []
        for pair in self._each("choices", choices):
            if not hasattr(pair, "__len__") or len(pair) != 2:
                raise InputError(f"a choice is a pair (variable, value), not {brief(pair)}")
            pairs.append(pair)
        members = self._variables("choices", [variable for variable, _ in pairs])
        return members, _numbers("choices", [value for _, value in pairs])


def _iterable(what: str, items: Any) -> Iterable[Any]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"{what}: expected a list or a range, found {brief(items)}")
    return items


def _numbers(what: str, numbers: Iterable[Any]) -> tuple[int, ...]:
    return tuple(
        int(x)
        if isinstance(x, int) and abs(x) <= MAX_VALUE
        else whole_number(what, x, -MAX_VALUE, MAX_VALUE)
        for x in numbers
    )


def _caller() -> tuple[str, int]:
    frame = sys._getframe(2)
    return frame.f_code.co_filename, frame.f_lineno
