"""Ways to write "this sum lies within bounds" as clauses.

Each is a function that writes the clauses and returns True. If it does not fit the sum, or would
pass the budget, it writes nothing and returns False.
"""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from math import isqrt, prod
from typing import NamedTuple

from queenslab.lowering.cnf import Clause, Cnf
from queenslab.lowering.views import Views, digits_at_most

SHORT = 3
"""A sum of so few terms needs no partial sums."""
ALWAYS, NEVER = 2**62, -(2**62)
"""In a diagram, these stand for the two leaves."""


class Term(NamedTuple):
    """A variable times a factor, less the least that this can be. `values` ascend from 0."""

    variable: int
    rises: bool
    values: Sequence[int]

    def mirrored(self) -> "Term":
        """Its greatest value less itself."""
        values = self.values
        if not isinstance(values, range):
            values = [values[-1] - x for x in reversed(values)]
        return Term(self.variable, not self.rises, values)


class Unary(NamedTuple):
    """A number. `literals[i]` says that it is more than `values[i]`."""

    values: Sequence[int]
    literals: Sequence[int]

    def negated(self) -> "Unary":
        return Unary([-x for x in reversed(self.values)], [-x for x in reversed(self.literals)])

    def floors(self) -> Iterator[tuple[int, list[int]]]:
        """Each value, with what a clause needs to hold if the number is less than that."""
        return zip(self.values, [[], *([-x] for x in self.literals)], strict=True)


@dataclass(frozen=True)
class Bounded:
    """The terms add up to at most `total`, or exactly that, unless a literal of `unless` is true.

    With `determined`, the terms must determine every new variable.
    """

    views: Views
    terms: list[Term]
    total: int
    exact: bool
    unless: list[int]
    determined: bool

    @property
    def cnf(self) -> Cnf:
        return self.views.cnf

    @property
    def most(self) -> int:
        return sum(term.values[-1] for term in self.terms)

    @property
    def is_count(self) -> bool:
        """Whether it counts true literals of the order views."""
        return all(term.values[-1] == len(term.values) - 1 for term in self.terms)

    def halves(self) -> list["Bounded"]:
        """It as upper bounds alone."""
        upper = replace(self, exact=False)
        if not self.exact:
            return [upper]
        mirrored = [term.mirrored() for term in self.terms]
        return [upper, replace(upper, terms=mirrored, total=self.most - self.total)]

    def unary(self, term: Term) -> Unary:
        literals = self.views.order(term.variable)
        return Unary(term.values, literals if term.rises else [-x for x in reversed(literals)])


def totalizer(bounded: Bounded, budget: int) -> bool:
    """A tree of partial sums in unary (Bailleux and Boufkhad; with weights, Joshi and others).

    A short sum gets the clauses of the order encoding alone (Tamura and others).
    """
    terms, total, most = bounded.terms, bounded.total, bounded.most
    both_ways, is_count = bounded.exact or bounded.determined, bounded.is_count
    if len(terms) > SHORT:
        terms = sorted(terms, key=lambda term: term.values[-1])  # Equal weights have few sums.
    values, reach = [term.values for term in terms], [term.values[-1] for term in terms]
    merges: list[tuple[int, int]] = []

    def planned(start: int, end: int) -> int:
        """The number of the node that adds up these terms."""
        nonlocal budget
        if end - start == 1:
            return start
        a, b = planned(start, middle := (start + end) // 2), planned(middle, end)
        budget -= len(values[a]) * len(values[b]) * (1 + both_ways)
        if budget < 0:
            return start
        reach.append(reach[a] + reach[b])
        # Beyond these ends, the other terms cannot change the outcome.
        low, high = total - (most - reach[-1]) - bounded.exact, total + 1
        values.append(sorted({min(max(x + y, low), high) for x in values[a] for y in values[b]}))
        merges.append((a, b))
        return len(values) - 1

    half, tops = len(terms) // 2, list(range(len(terms)))
    if len(terms) > SHORT:
        tops = [planned(0, half), planned(half, len(terms))]
    tops.sort(key=lambda node: len(values[node]))
    if budget < prod(len(values[node]) for node in tops[:-1]) * (1 + bounded.exact):
        return False
    cnf, nodes = bounded.cnf, list(map(bounded.unary, terms))
    for (a, b), own in zip(merges, values[len(terms) :], strict=True):
        nodes.append(node := Unary(own, cnf.new.several(len(own) - 1)))
        if not is_count:  # In a count, the clauses below keep the literals in order.
            cnf.clauses += ([-higher, lower] for lower, higher in pairwise(node.literals))
        cnf.clauses += _at_least_their_sum(node, nodes[a], nodes[b])
        if both_ways:
            cnf.clauses += _at_least_their_sum(*(x.negated() for x in (node, nodes[a], nodes[b])))
    last = [nodes[node] for node in tops]
    cnf.clauses += _at_most(last, total, bounded.unless)
    if bounded.exact:
        cnf.clauses += _at_most([node.negated() for node in last], -total, bounded.unless)
    return True


def _at_least_their_sum(node: Unary, a: Unary, b: Unary) -> Iterator[Clause]:
    """A sum past its greatest value counts as that."""
    literal_of = dict(zip(node.values[1:], node.literals, strict=True))
    top, seconds = node.values[-1], list(b.floors())
    for x, first in a.floors():
        for y, second in seconds:
            if literal := literal_of.get(min(x + y, top)):
                yield [*first, *second, literal]
            if x + y >= top:
                break


def _at_most(numbers: list[Unary], total: int, unless: list[int]) -> Iterator[Clause]:
    """For each floor of the first numbers, a ceiling for the last."""
    first, *rest = numbers
    if not rest:
        allowed = bisect_right(first.values, total)
        if allowed < len(first.values):
            yield [*unless, -first.literals[allowed - 1]] if allowed else unless
        return
    least = sum(number.values[0] for number in rest)
    for x, below in first.floors():
        yield from _at_most(rest, total - x, unless + below)
        if x + least > total:
            break


def diagram(bounded: Bounded, budget: int) -> bool:
    """A reduced decision diagram for each bound (Eén and Sörensson; Abío and others)."""
    plans = []
    for half in bounded.halves():
        terms = sorted(half.terms, key=lambda term: -term.values[-1])
        rests = [*accumulate((term.values[-1] for term in terms[:0:-1]), initial=0)][::-1]
        layers = [[half.total]]  # What may yet be added, where that leaves the outcome open.
        for term, rest in zip(terms, rests, strict=True):
            budget -= len(layers[-1]) * len(term.values)
            if budget < 0:
                return False
            layers.append(
                sorted({r - x for r in layers[-1] for x in term.values if x <= r < x + rest})
            )
        plans.append((terms, layers))
    for terms, layers in plans:
        below: dict[int, int] = {}
        for term, layer in zip(terms[::-1], layers[-2::-1], strict=True):
            literals, nodes, above = bounded.unary(term).literals, {}, {}
            for room in layer:
                children = tuple(
                    below.get(room - x, ALWAYS) if x <= room else NEVER for x in term.values
                )
                if children not in nodes:
                    nodes[children] = _node(bounded, literals, children)
                above[room] = nodes[children]
            below = above
        [root] = below.values()
        bounded.cnf.clauses.append([*bounded.unless, root])
    return True


def _node(bounded: Bounded, literals: Sequence[int], children: tuple[int, ...]) -> int:
    """A literal that implies the child for the term's value. Each child implies those before."""
    if children[0] == children[-1]:
        return children[0]
    node, clauses = bounded.cnf.new(), bounded.cnf.clauses
    for index, child in enumerate(children):
        if child != ALWAYS and (not index or child != children[index - 1]):
            clause = [-node, -literals[index - 1]] if index else [-node]
            clauses.append(clause if child == NEVER else [*clause, child])
        if bounded.determined and child != NEVER and (child,) != children[index + 1 : index + 2]:
            clause = [node, *literals[index : index + 1]]
            clauses.append(clause if child == ALWAYS else [*clause, -child])
    return node


def adder(bounded: Bounded, budget: int) -> bool:
    """Binary adders (Warners). They prune little, but fit every sum, whatever the budget."""
    views, total = bounded.views, bounded.total
    columns: dict[int, deque[int]] = defaultdict(deque)
    for variable, rises, values in bounded.terms:
        bits = views.bits(variable)
        steps = views.offsets(variable)[-1] // views.step(variable)
        unit = values[-1] // steps
        if not rises:  # Negated bits count down from all ones, which may be above its values.
            bits, total = [-bit for bit in bits], total + unit * (2 ** len(bits) - 1 - steps)
        for shift in range(unit.bit_length()):
            for place, bit in enumerate(bits if unit >> shift & 1 else (), shift):
                columns[place].append(bit)
    size = 14 * sum(len(column) - 1 for column in columns.values())
    bounded.cnf.postpone(partial(_add_up, replace(bounded, total=total), columns), size)
    return True


def _add_up(bounded: Bounded, columns: dict[int, deque[int]]) -> None:
    cnf, total = bounded.cnf, bounded.total
    key = tuple((place, *column) for place, column in sorted(columns.items()))
    if key not in cnf.totals:  # An objective is bounded again and again.
        cnf.totals[key] = _digits(cnf, columns)
    digits = cnf.totals[key]
    units = ([x if total >> place & 1 else -x] for place, x in enumerate(digits))
    clauses = units if bounded.exact else digits_at_most(digits, total)
    cnf.clauses += ([*bounded.unless, *clause] for clause in clauses)


def _digits(cnf: Cnf, columns: dict[int, deque[int]]) -> list[int]:
    """Column p has the literals that add 2 to the power p."""
    digits: list[int] = []
    while columns:
        if not (column := columns.pop(len(digits), deque())):
            column.append(cnf.new())
            cnf.clauses.append([-column[0]])
        while len(column) > 1:
            digit, carry = _added(cnf, [column.popleft() for _ in range(min(3, len(column)))])
            column.append(digit)
            columns[len(digits) + 1].append(carry)
        digits.append(column[0])
    return digits


def _added(cnf: Cnf, bits: list[int]) -> tuple[int, int]:
    """The digit and the carry of two or three bits."""
    digit, carry = cnf.new(), cnf.new()
    if len(bits) == 2:
        a, b = bits
        cnf.clauses += [-a, -b, carry], [a, -carry], [b, -carry]
        cnf.clauses += [-a, -b, -digit], [a, b, -digit], [-a, b, digit], [a, -b, digit]
        return digit, carry
    for a, b, c, d, k in (*bits, digit, carry), [-x for x in (*bits, digit, carry)]:
        cnf.clauses += [-a, -b, k], [-a, -c, k], [-b, -c, k]
        cnf.clauses += [-a, -b, -c, d], [-a, b, c, d], [a, -b, c, d], [a, b, -c, d]
    return digit, carry


def _from_pysat(name: str, size: Callable[[int, int], int], bounded: Bounded, budget: int) -> bool:
    """For counts alone. `size` is about how many clauses n literals and the bound k take."""
    halves, most = bounded.halves(), bounded.most
    if bounded.determined or not bounded.is_count:
        return False
    if sum(size(most, half.total) for half in halves) > budget:
        return False
    from pysat.card import CardEnc, EncType  # It is slow to import.

    cnf = bounded.cnf
    for half in halves:
        literals = [x for term in half.terms for x in half.unary(term).literals]
        made = CardEnc.atmost(literals, half.total, cnf.new.top, encoding=getattr(EncType, name))
        cnf.new.top = max(cnf.new.top, made.nv)  # With no new variable, `nv` may be 0.
        cnf.clauses += ([*half.unless, *clause] for clause in made.clauses)
    return True


_SIZES: dict[str, Callable[[int, int], int]] = {
    "seqcounter": lambda n, k: 2 * k * (n - k),
    "sortnetwrk": lambda n, k: n * n.bit_length() ** 2,
    "cardnetwrk": lambda n, k: 2 * n * k.bit_length() ** 2,
    "kmtotalizer": lambda n, k: 4 * n * isqrt(k),
}
SUM_ENCODINGS: dict[str, Callable[[Bounded, int], bool]] = {
    "totalizer": totalizer,
    "diagram": diagram,
    "adder": adder,
    **{name: partial(_from_pysat, name, size) for name, size in _SIZES.items()},
}
