"""`linear`: a sum stands in a relation to a total, always or only when a choice is made."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from math import inf
from operator import eq, ge, le, ne
from typing import Self

from queenslab.constraints.adders import by_adders
from queenslab.constraints.constraint import Choice, Constraint, Decomposition, Partial, Terms
from queenslab.constraints.diagrams import LOST, SAFE, by_diagram
from queenslab.constraints.domains import Domains, Span, require
from queenslab.constraints.statement import Statement, caller, times
from queenslab.errors import unknown, whole_number
from queenslab.limits import MAX_SUM

HOLDS = {"==": eq, "!=": ne, "<=": le, ">=": ge}
CONDITIONAL = "linear_when"
"""A kind of its own, so that no solver takes it for a sum that always holds."""


def linear(
    model: Statement,
    variables: Iterable[int],
    coefficients: Iterable[int],
    relation: str,
    total: int,
    when: Choice | None = None,
) -> None:
    """The sum of the values times their coefficients stands in this relation to the total.

    With `when`, a pair (variable, value), it need do so only if that choice is made.
    """
    members = model._variables("linear", variables)
    factors = model._one_for_each("linear", "coefficients", coefficients, members)
    if not isinstance(relation, str) or relation not in HOLDS:
        raise unknown("relation", relation, HOLDS)
    total = whole_number("linear: total", total, -MAX_SUM, MAX_SUM)
    spans = model._term_spans("linear", members, factors)
    made = Linear("linear", caller(), members, factors, relation, total, spans)
    if when is None:
        model.constraints.append(made)
    else:
        [switch], [value] = model._choices([when])
        model.constraints.append(made.only_when((switch, value)))


def without_givens(terms: Terms, givens: Mapping[int, int]) -> tuple[dict[int, int], int]:
    """Each other variable with its coefficients added up, and what the givens add."""
    factors: Counter[int] = Counter()
    fixed = 0
    for variable, factor in terms:
        if variable in givens:
            fixed += factor * givens[variable]
        else:
            factors[variable] += factor
    return {variable: factor for variable, factor in factors.items() if factor}, fixed


@dataclass(frozen=True, slots=True)
class Sum(Constraint):
    """What both kinds share. `spans` has the least and the most that each term can add."""

    coefficients: tuple[int, ...]
    relation: str
    total: int
    spans: tuple[Span, ...]

    @property
    def terms(self) -> list[tuple[int, int]]:
        """Each variable of the sum with its coefficient."""
        return list(zip(self.variables, self.coefficients, strict=False))

    @property
    def reach(self) -> Span:
        """The least and the most that the sum can be."""
        return sum(low for low, _ in self.spans), sum(high for _, high in self.spans)

    def misses(self, values: Partial) -> bool:
        least = most = 0
        for factor, span, variable in zip(
            self.coefficients, self.spans, self.variables, strict=False
        ):
            low, high = span if (x := values[variable]) is None else (factor * x, factor * x)
            least, most = least + low, most + high
        if self.relation == "!=":
            return least == most == self.total
        too_high, too_low = least > self.total, most < self.total
        return (too_high and self.relation != ">=") or (too_low and self.relation != "<=")

    def with_terms(self, terms: Mapping[int, int], fixed: int) -> Self:
        """With other terms, beside which `fixed` is added to the sum. It must be fitted anew."""
        variables = *terms, *self.variables[len(self.coefficients) :]
        factors = tuple(terms.values())
        return replace(self, variables=variables, coefficients=factors, total=self.total - fixed)

    def spanned(self, domains: Domains) -> Self:
        return replace(self, spans=tuple(times(domains.span(v), f) for v, f in self.terms))

    def outcome(self) -> bool | None:
        """Whether the relation holds, if the spans settle that."""
        least, most = self.reach
        holds = HOLDS[self.relation]
        if holds(least, self.total) != holds(most, self.total):
            return None
        if self.relation in ("==", "!=") and least < self.total < most:
            return None
        return bool(holds(least, self.total))


@dataclass(frozen=True, slots=True)
class Linear(Sum):
    """Once it is fitted, its total lies within its reach."""

    def only_when(self, choice: Choice) -> "Conditional":
        variables = *self.variables, choice[0]
        rest = self.coefficients, self.relation, self.total, self.spans
        return Conditional(CONDITIONAL, self.source, variables, *rest, choice[1])

    def broken(self, values: Partial) -> bool:
        return self.misses(values)

    def folded(self, domains: Domains) -> Constraint | None:
        terms, fixed = without_givens(self.terms, domains.givens)
        if len(terms) > 1:
            return self.with_terms(terms, fixed)
        total = self.total - fixed
        require(terms or HOLDS[self.relation](0, total))
        for variable, factor in terms.items():
            if self.relation != "!=":
                _confine(domains, variable, factor, *self._allowed(total))
            elif total % factor == 0:
                domains.remove(variable, [total // factor])
        return None

    def _allowed(self, total: int) -> tuple[float, float]:
        return -inf if self.relation == "<=" else total, inf if self.relation == ">=" else total

    def narrow_spans(self, domains: Domains) -> None:
        if self.relation == "!=":
            return
        now, (floor, ceiling) = self.spanned(domains), self._allowed(self.total)
        least, most = now.reach
        for (variable, factor), (low, high) in zip(self.terms, now.spans, strict=True):
            _confine(domains, variable, factor, floor - (most - high), ceiling - (least - low))

    def fitted(self, domains: Domains) -> Self | None:
        if (outcome := (fitted := self.spanned(domains)).outcome()) is None:
            return fitted
        require(outcome)
        return None

    def decompose(self, model: Decomposition) -> None:
        if not model.takes("linear"):
            if self._by_diagram(model):
                return
        elif self.relation == "!=":  # The solver has refused just this one.
            below = model.hidden([0, 1])
            model.linear(self.terms, "<=", self.total - 1, when=(below, 1))
            model.linear(self.terms, ">=", self.total + 1, when=(below, 0))
            return
        elif self._is_like_an_adder(model.domains) and self._by_diagram(model):
            return
        by_adders(model, self.terms, self.relation, self.total)

    def _is_like_an_adder(self, domains: Domains) -> bool:
        """Adders are such sums themselves, so a solver that refuses one would refuse them too."""
        return len(self.variables) <= 5 and all(len(domains.values(v)) <= 2 for v in self.variables)

    def _by_diagram(self, model: Decomposition) -> bool:
        """A state is the sum so far. With the widest terms first, few of those stay in doubt."""
        terms = sorted(zip(self.terms, self.spans, strict=True), key=lambda t: t[1][0] - t[1][1])
        least, most = (
            [*accumulate((span[end] for _, span in reversed(terms)), initial=0)][::-1]
            for end in (0, 1)
        )
        factors, relation, total = [f for (_, f), _ in terms], self.relation, self.total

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

        return by_diagram(model, [variable for (variable, _), _ in terms], after)


@dataclass(frozen=True, slots=True)
class Conditional(Sum):
    """The last of its `variables` is no term. The sum is constrained if that one has `value`.

    Once it is fitted, its total is at most 1 outside its reach.
    """

    value: int

    @property
    def when(self) -> Choice:
        return self.variables[-1], self.value

    def broken(self, values: Partial) -> bool:
        return values[self.variables[-1]] == self.value and self.misses(values)

    def folded(self, domains: Domains) -> Constraint | None:
        *variables, switch = self.variables
        if switch in domains.givens:
            rest = self.coefficients, self.relation, self.total, self.spans
            always = Linear("linear", self.source, tuple(variables), *rest)
            return always.folded(domains) if domains.givens[switch] == self.value else None
        terms, fixed = without_givens(self.terms, domains.givens)
        if not terms and not HOLDS[self.relation](fixed, self.total):
            domains.remove(switch, [self.value])
        return self.with_terms(terms, fixed) if terms else None

    def fitted(self, domains: Domains) -> Self | None:
        fitted = self.spanned(domains)
        if fitted.outcome() or self.value not in domains.members(self.variables[-1]):
            return None
        least, most = fitted.reach
        return replace(fitted, total=min(max(self.total, least - 1), most + 1))

    def decompose(self, model: Decomposition) -> None:
        terms, total, (least, most) = self.terms, self.total, self.reach
        if model.domains.is_wide(self.when[0]):
            model.linear(terms, self.relation, total, when=(model.boolean(self.when), 1))
        elif self.relation == "!=":
            sides = model.truth(terms, "<=", total - 1), model.truth(terms, ">=", total + 1)
            model.choices("at_least_one", [model.negation(self.when), *((x, 1) for x in sides)])
        else:
            # Unless the choice is made, the bound moves to where the sum always meets it.
            switch, value = self.when
            is_negated = value == 0 and model.domains.span(switch) == (0, 1)
            for relation, end in ("<=", most), (">=", least):
                if self.relation not in (relation, "=="):
                    continue
                if is_negated:
                    model.linear([*terms, (switch, total - end)], relation, total)
                else:
                    model.linear([*terms, (model.boolean(self.when), end - total)], relation, end)


def _confine(domains: Domains, variable: int, factor: int, low: float, high: float) -> None:
    """Keep the values that, times the factor, lie from `low` to `high`."""
    if factor < 0:
        factor, low, high = -factor, -high, -low
    least = low if low == -inf else -(-low // factor)
    domains.between(variable, least, high if high == inf else high // factor)
