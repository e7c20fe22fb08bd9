"""`table` and `rule`: the allowed or the forbidden combinations of some variables' values."""

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import compress, product, starmap
from math import ceil
from typing import Any, Self

from queenslab.constraints.constraint import Constraint, Decomposition, Partial
from queenslab.constraints.diagrams import LOST, SAFE, by_diagram
from queenslab.constraints.domains import Domains, require
from queenslab.constraints.statement import Statement, caller
from queenslab.errors import InputError, brief
from queenslab.limits import MAX_RULE_COMBINATIONS, RULE_WIDTH


def table(
    model: Statement,
    variables: Iterable[int],
    tuples: Iterable[Iterable[int]],
    allowed: bool = True,
) -> None:
    """The allowed, or else the forbidden, combinations."""
    members = model._variables("table", variables)
    rows = model._each("table: tuples", tuples)
    listed = frozenset(model._one_for_each("table", "values", row, members) for row in rows)
    model.constraints.append(Table("table", caller(), members, listed, bool(allowed)))


def rule(model: Statement, variables: Iterable[int], function: Callable[..., object]) -> None:
    """Any test of a few variables.

    It is tabulated at once, while the names that a lambda uses still have their values.
    """
    members = model._variables("rule", variables)
    if not callable(function):
        raise InputError(f"rule: expected a function, found {brief(function)}")
    places = {variable: place for place, variable in enumerate(dict.fromkeys(members))}
    domains = [model.domains[variable] for variable in places]
    size = 1
    for domain in domains:  # The whole product may have a million digits.
        size = min(size * len(domain), MAX_RULE_COMBINATIONS + 1)
    if size > MAX_RULE_COMBINATIONS:
        raise InputError(
            f"rule: its {len(places)} variables have too many combinations to tabulate; the "
            f"limit is {MAX_RULE_COMBINATIONS:,}. Split it, or use another kind of constraint"
        )
    what = f"rule with {size:,} combinations of {len(members):,} variables"
    model._spend(what, size * max(1, ceil(len(members) / RULE_WIDTH)))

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
    model.constraints.append(Table("rule", caller(), members, frozenset(fewer), allowed))


@dataclass(frozen=True, slots=True)
class Table(Constraint):
    """A table, or a rule that has been tabulated. Once folded, it names no variable twice."""

    tuples: frozenset[tuple[int, ...]]
    allowed: bool

    def broken(self, values: Partial) -> bool:
        row = tuple(values[variable] for variable in self.variables)
        return None not in row and (row in self.tuples) != self.allowed

    def folded(self, domains: Domains) -> Constraint | None:
        rows: Iterable[tuple[int, ...]] = self.tuples
        places: dict[int, int] = {}
        for at, variable in enumerate(self.variables):
            if variable in domains.givens:
                rows = [row for row in rows if row[at] == domains.givens[variable]]
            elif (first := places.setdefault(variable, at)) != at:
                rows = [row for row in rows if row[at] == row[first]]
        if len(places) < len(self.variables):
            rows = [tuple(row[at] for at in places.values()) for row in rows]
        require(places or bool(rows) == self.allowed)
        for at, variable in enumerate(places):
            if self.allowed and (len(places) == 1 or domains.is_wide(variable)):
                domains.keep(variable, [row[at] for row in rows])
            elif len(places) == 1:
                domains.remove(variable, [x for (x,) in rows])
        if len(places) < 2:
            return None
        if rows is self.tuples:
            return self
        return replace(self, variables=tuple(places), tuples=frozenset(rows))

    def fitted(self, domains: Domains) -> Self | None:
        members = list(map(domains.members, self.variables))
        rows = frozenset(row for row in self.tuples if all(map(operator.contains, members, row)))
        require(rows or not self.allowed)
        if not rows:
            return None
        return self if len(rows) == len(self.tuples) else replace(self, tuples=rows)

    def decompose(self, model: Decomposition) -> None:
        is_listed = not any(map(model.domains.is_wide, self.variables))
        other_name = "rule" if self.kind == "table" else "table"
        if is_listed and not model.takes(self.kind) and model.takes(other_name):
            model.add(replace(self, kind=other_name))
        elif self.allowed:
            self._by_row_number(model)
        elif not (is_listed and model.takes(self.kind) and self._by_diagram(model)):
            for row in sorted(self.tuples):
                choices = zip(self.variables, row, strict=True)
                model.choices("at_least_one", map(model.negation, choices))

    def _by_row_number(self, model: Decomposition) -> None:
        """A variable has a value just when the chosen row has it."""
        rows = sorted(self.tuples)
        chosen = model.hidden(list(range(len(rows))))
        for variable, column in zip(self.variables, zip(*rows, strict=True), strict=True):
            having = defaultdict(list)
            for number, value in enumerate(column):
                having[value].append((chosen, number))
            model.domains.keep(variable, having)
            for value, choices in having.items():
                model.choices("exactly_one", [model.negation((variable, value)), *choices])

    def _by_diagram(self, model: Decomposition) -> bool:
        """A state is the start of some forbidden tuples, by its number in a trie."""
        model.domains.spend(len(self.tuples) * len(self.variables))
        trie: dict[tuple[int, int], Hashable] = {}
        for *first, last in self.tuples:
            node: Any = 0
            for value in first:
                node = trie.setdefault((node, value), len(trie) + 1)
            trie[node, last] = LOST
        return by_diagram(model, self.variables, lambda _, node, x: trie.get((node, x), SAFE))
