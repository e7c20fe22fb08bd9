"""From what `build` states to the model: the givens go, and so does all that is degenerate.

given  a variable that is made with one value. One that folding leaves with one value is no given

A constraint that is left names no given, no value outside a domain, and no variable or choice
twice (but for all-different, with two offsets). So no solver has to think of those cases.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress
from operator import contains, eq, ge, le, ne

from queenslab.core.constraints import AllDifferent, Builder, Choices, Constraint, Linear, Table
from queenslab.core.model import Model

HOLDS = {"==": eq, "!=": ne, "<=": le, ">=": ge}


class _UnsolvableError(Exception):
    pass


def folded(stated: Builder) -> Model:
    try:
        folding = _Folding(stated)
        # All narrowing comes first, so that what is kept can be fitted to the final domains.
        left = [kept for one in stated.constraints if (kept := folding.without_givens(one))]
        domains = [sorted(domain) for domain in folding.domains]
        if not all(domains):
            raise _UnsolvableError
        fitted = [kept for one in left if (kept := folding.fitted(one, domains))]
    except _UnsolvableError:
        return Model.unsolvable()
    return Model.from_lists(list(folding.number), domains, fitted)


def _require(truth: object) -> None:
    if not truth:
        raise _UnsolvableError


class _Folding:
    """`number` takes a stated variable to the model's, by which `domains` is indexed.

    A method returns what is left of a constraint, or None if the domains now say it all.
    """

    def __init__(self, stated: Builder) -> None:
        self.givens = {v: domain[0] for v, domain in enumerate(stated.domains) if len(domain) == 1}
        free = [v for v in range(len(stated.domains)) if v not in self.givens]
        self.number = {variable: number for number, variable in enumerate(free)}
        self.domains: list[range | set[int]] = [
            domain if isinstance(domain := stated.domains[v], range) else set(domain) for v in free
        ]

    def without_givens(self, constraint: Constraint) -> Constraint | None:
        match constraint:
            case AllDifferent():
                return self._all_different(constraint)
            case Linear():
                return self._linear(constraint)
            case Table():
                return self._table(constraint)
            case Choices():
                return self._choices(constraint)
        raise TypeError(constraint)

    def _keep(self, variable: int, values: Iterable[int]) -> None:
        self.domains[variable] = {x for x in values if x in self.domains[variable]}

    def _remove(self, variable: int, values: Iterable[int]) -> None:
        if isinstance(domain := self.domains[variable], range):
            domain = self.domains[variable] = set(domain)
        domain.difference_update(values)

    def _all_different(self, constraint: AllDifferent) -> Constraint | None:
        terms = list(zip(constraint.variables, constraint.offsets, strict=True))
        taken = {self.givens[v] + offset for v, offset in terms if v in self.givens}
        free = [(self.number[v], offset) for v, offset in terms if v not in self.givens]
        _require(len(taken) + len(set(free)) == len(terms))
        for variable, offset in free if taken else ():
            if len(domain := self.domains[variable]) < len(taken):
                self._remove(variable, [x for x in domain if x + offset in taken])
            else:
                self._remove(variable, [x - offset for x in taken] if offset else taken)
        if len({variable for variable, _ in free}) < 2:
            return None
        return AllDifferent(constraint.kind, constraint.source, *zip(*free, strict=True))

    def _linear(self, constraint: Linear) -> Constraint | None:
        factors: Counter[int] = Counter()
        total = constraint.total
        for variable, factor in zip(constraint.variables, constraint.coefficients, strict=True):
            if variable in self.givens:
                total -= factor * self.givens[variable]
            else:
                factors[self.number[variable]] += factor
        terms = {variable: factor for variable, factor in factors.items() if factor}
        if len(terms) > 1:
            variables, coefficients = zip(*terms.items(), strict=True)
            return replace(constraint, variables=variables, coefficients=coefficients, total=total)
        holds = HOLDS[constraint.relation]
        _require(terms or holds(0, total))
        for variable, factor in terms.items():
            self._keep(variable, [x for x in self.domains[variable] if holds(factor * x, total)])
        return None

    def _table(self, constraint: Table) -> Constraint | None:
        rows: Iterable[tuple[int, ...]] = constraint.tuples
        places: dict[int, int] = {}
        for at, variable in enumerate(constraint.variables):
            if variable in self.givens:
                rows = [row for row in rows if row[at] == self.givens[variable]]
            elif (first := places.setdefault(self.number[variable], at)) != at:
                rows = [row for row in rows if row[at] == row[first]]
        if len(places) < len(constraint.variables):
            rows = [tuple(row[at] for at in places.values()) for row in rows]
        if len(places) > 1:
            return replace(constraint, variables=tuple(places), tuples=frozenset(rows))
        _require(places or bool(rows) == constraint.allowed)
        for variable in places:
            (self._keep if constraint.allowed else self._remove)(variable, [x for (x,) in rows])
        return None

    def _choices(self, constraint: Choices) -> Constraint | None:
        choices = list(zip(constraint.variables, constraint.values, strict=True))
        made = sum(self.givens.get(variable) == value for variable, value in choices)
        _require(made <= 1)
        times = Counter((self.number[v], x) for v, x in choices if v not in self.givens)
        for (variable, value), listed in times.items():
            if made + listed > 1:
                self._remove(variable, [value])
        if made:
            return None
        variables, values = tuple(v for v, _ in times), tuple(x for _, x in times)
        if len(set(variables)) > 1:
            return replace(constraint, variables=variables, values=values)
        if constraint.exact:
            _require(variables)
            self._keep(variables[0], values)
        return None

    def fitted(self, constraint: Constraint, ascending: list[list[int]]) -> Constraint | None:
        """Without the values that the domains have lost, or never had."""
        if isinstance(constraint, AllDifferent):
            return constraint
        domains = [self.domains[variable] for variable in constraint.variables]
        match constraint:
            case Linear():
                return _with_spans(constraint, [ascending[v] for v in constraint.variables])
            case Table():
                rows = frozenset(r for r in constraint.tuples if all(map(contains, domains, r)))
                _require(rows or not constraint.allowed)
                return replace(constraint, tuples=rows) if rows else None
            case Choices():
                possible = list(map(contains, domains, constraint.values))
                variables = tuple(compress(constraint.variables, possible))
                values = tuple(compress(constraint.values, possible))
                _require(values or not constraint.exact)
                useful = constraint.exact or len(set(variables)) > 1
                return replace(constraint, variables=variables, values=values) if useful else None
        raise TypeError(constraint)


def _with_spans(linear: Linear, domains: list[list[int]]) -> Linear | None:
    """If it is kept, its total lies between its least and its greatest sum."""
    ends = [(f * xs[0], f * xs[-1]) for f, xs in zip(linear.coefficients, domains, strict=True)]
    least, most = sum(map(min, ends)), sum(map(max, ends))
    if least < most and least <= linear.total <= most:
        return replace(linear, spans=tuple((min(pair), max(pair)) for pair in ends))
    _require(HOLDS[linear.relation](least, linear.total))
    return None
