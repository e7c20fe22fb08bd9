"""Sums as clauses: their normal form, those that are plainer than they look, and the choice."""

from collections.abc import Sequence
from math import gcd

from queenslab.constraints.constraint import Terms
from queenslab.limits import WIDE
from queenslab.lowering.sum_encodings import SHORT, SUM_ENCODINGS, Bounded, Term
from queenslab.lowering.views import DIRECT, Views

AUTO = "auto"
METHODS = (AUTO, *SUM_ENCODINGS)

ALL_SUMS, ONE_SUM, ANY_SUM = 3_000_000, 100_000, 100
"""About how many clauses `auto` spends before it turns to adders: on all, at most on one, and
at least on one."""
NAMED = 3
"""An encoding that is asked for by name may take this many times as much."""
FEW_VALUES = 64
"""Up to this many values, a direct or an order view is always affordable."""
ALL_VALUES = 1_000_000
"""In a model with no more values than this, all variables can afford an order view."""


class Sums:
    """It writes one model's sums, of which there are so `many`."""

    def __init__(self, views: Views, method: str, determined: bool, many: int) -> None:
        self.views, self.cnf = views, views.cnf
        self.method, self.determined = method, determined
        self.share = max(ANY_SUM, ALL_SUMS // max(many, 1))
        self.widest = WIDE if sum(map(len, views.domains)) <= ALL_VALUES else FEW_VALUES
        """A variable with more values goes by its bits."""
        self.unfit = 0
        """How many sums the method that was named did not fit."""

    def add(self, terms: Terms, relation: str, total: int, unless: Sequence[int] = ()) -> None:
        """The sum stands in this relation to the total, unless one of these literals is true."""
        domains, free = self.views.domains, []
        for variable, factor in terms:
            if factor and len(domains[variable]) > 1:
                free.append((variable, factor))
            else:
                total -= factor * domains[variable][0]
        if relation in ("==", "!=") and self._by_values(free, relation, total, list(unless)):
            return
        if relation == "!=":
            below = self.cnf.new()
            self.cnf.clauses += ([-x, -below] for x in unless)
            self.add(free, "<=", total - 1, [-below])
            self.add(free, ">=", total + 1, [*unless, below])
            return
        if relation == ">=":
            free, total = [(variable, -factor) for variable, factor in free], -total
        total -= sum(factor * domains[v][0 if factor > 0 else -1] for v, factor in free)
        unit = gcd(*(factor * self.views.step(v) for v, factor in free)) or 1
        if relation == "==" and total % unit:
            self.cnf.clauses.append(list(unless))
            return
        scaled = [self._term(variable, factor, unit) for variable, factor in free]
        exact = relation == "=="
        self._bound(Bounded(self.views, scaled, total // unit, exact, [*unless], self.determined))

    def _term(self, variable: int, factor: int, unit: int) -> Term:
        offsets = self.views.offsets(variable)
        if isinstance(offsets, range):
            step = offsets.step * abs(factor) // unit
            term = Term(variable, True, range(0, step * len(offsets), step))
        else:
            term = Term(variable, True, [x * abs(factor) // unit for x in offsets])
        return term if factor > 0 else term.mirrored()

    def _by_values(
        self, terms: list[tuple[int, int]], relation: str, total: int, unless: list[int]
    ) -> bool:
        """With one or two terms, each value of the one requires or forbids one of the other."""
        views = self.views
        if not 1 <= len(terms) <= 2:
            return False
        for variable, _ in terms:
            size = len(views.domains[variable])
            is_cheap = size <= (FEW_VALUES if relation == "!=" else 2)
            if not (is_cheap or DIRECT in views.made[variable]):
                return False
        sides = [{f * x: literal for x, literal in views.literals(v).items()} for v, f in terms]
        first = {x: [-literal] for x, literal in sides[0].items()} if sides[1:] else {0: []}
        for x, other_value in first.items():
            literal = sides[-1].get(total - x)
            if relation == "==":
                self.cnf.clauses.append([*unless, *other_value, *([literal] if literal else [])])
            elif literal:
                self.cnf.clauses.append([*unless, *other_value, -literal])
        if relation == "==" and sides[1:]:
            for y, literal in sides[1].items():
                needed = sides[0].get(total - y)
                self.cnf.clauses.append([*unless, -literal, *([needed] if needed else [])])
        return True

    def _bound(self, bounded: Bounded) -> None:
        if not (left := [half for half in bounded.halves() if not self._plainly(half)]):
            return
        if len(left) == 1:
            [bounded] = left
        if self.method != AUTO and len(bounded.terms) > 1:
            if SUM_ENCODINGS[self.method](bounded, NAMED * self.share):
                return
            self.unfit += 1
        if any(len(term.values) > self.widest for term in bounded.terms):
            names = ["adder"]
        elif bounded.is_count and len(bounded.terms) > SHORT:
            names = ["totalizer", "kmtotalizer", "adder"]
        else:
            names = ["totalizer" if len(bounded.terms) <= SHORT else "diagram", "adder"]
        next(name for name in names if SUM_ENCODINGS[name](bounded, min(self.share, ONE_SUM)))

    def _plainly(self, bounded: Bounded) -> bool:
        """Write an upper bound that is trivial, a clause or an at-most-one as just that."""
        terms, total, unless = bounded.terms, bounded.total, bounded.unless
        if total < 0:
            self.cnf.clauses.append(unless)
            return True
        if total >= bounded.most:
            return True
        if any(len(term.values) > self.widest for term in terms):
            return False
        heavy = [term for term in terms if term.values[1] > total]
        light = [term for term in terms if term.values[1] <= total]
        excess = sum(term.values[-1] for term in light) - total
        if excess <= 0:
            pass
        elif all(term.values[-1] - term.values[-2] >= excess for term in light):
            self.cnf.clauses.append([*unless, *(-bounded.unary(x).literals[-1] for x in light)])
        elif (
            not unless
            and all(len(term.values) == 2 for term in light)
            and sum(sorted(term.values[1] for term in light)[:2]) > total
        ):
            self.cnf.group([bounded.unary(term).literals[0] for term in light], exact=False)
        else:
            return False
        self.cnf.clauses += ([*unless, -bounded.unary(term).literals[0]] for term in heavy)
        return True
