"""`product`: a result equals one value times another."""

from dataclasses import dataclass

from queenslab.constraints.constraint import Decomposition, Global
from queenslab.constraints.domains import Domains, Span
from queenslab.constraints.statement import Statement

LARGEST_TABLE = 10_000
"""With more pairs of factors, it is decomposed as a long multiplication."""


def product(model: Statement, a: int, b: int, result: int) -> None:
    """`result` equals `a` times `b`."""
    model._add_global(Product, "product", model._variables("product", [a, b, result]))


@dataclass(frozen=True, slots=True)
class Product(Global):
    """Its operands are the two factors and the result."""

    def is_hopeless(self, spans: list[Span]) -> bool:
        first, second, (least, most) = spans
        corners = [x * y for x in first for y in second]
        return min(corners) > most or max(corners) < least

    def narrow_spans(self, domains: Domains) -> None:
        first, second, result = self.spans_in(domains)
        corners = [x * y for x in first for y in second]
        spans: dict[int, tuple[float, float]] = {2: (min(corners), max(corners))}
        for place, (low, high) in (0, second), (1, first):
            if low > 0 or high < 0 or result[0] > 0 or result[1] < 0:  # The other one is not 0.
                largest = max(map(abs, result)) // max(low, -high, 1)
                spans[place] = -largest, largest
        self.confine(domains, spans)

    def decompose(self, model: Decomposition) -> None:
        *factors, result = self.as_variables(model)
        a, b = sorted(factors, key=lambda factor: len(model.domains.values(factor)))
        first, second = model.domains.values(a), model.domains.values(b)
        if a == b and len(first) <= LARGEST_TABLE:
            model.table([a, result], [(x, x * x) for x in first])
        elif len(first) > 1 and len(first) * len(second) <= LARGEST_TABLE:
            model.table([a, b, result], [(x, y, x * y) for x in first for y in second])
        else:
            low, bits = model.bits(a)
            parts = [(model.gated(bit, b), weight) for bit, weight in bits]
            terms = [(variable, factor * weight) for (variable, factor), weight in parts]
            model.linear([*terms, (b, low), (result, -1)], "==", 0)
