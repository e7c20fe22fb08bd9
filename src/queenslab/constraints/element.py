"""`element`: a result equals the item of a list that an index picks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from queenslab.constraints.constraint import Decomposition, Global
from queenslab.constraints.domains import Domains, Span
from queenslab.constraints.statement import Statement


def element(model: Statement, variables: Iterable[int], index: int, result: int) -> None:
    """`result` equals `variables[index]`. An index outside the list is no solution."""
    items = model._variables("element", variables)
    model._add_global(Element, "element", items + model._variables("element", [index, result]))


@dataclass(frozen=True, slots=True)
class Element(Global):
    """Its operands are the items, the index and the result. Folding keeps the index in range."""

    def is_hopeless(self, spans: list[Span]) -> bool:
        *items, (first, last), (least, most) = spans
        within = items[max(first, 0) : max(last + 1, 0)]
        return not any(low <= most and least <= high for low, high in within)

    def folded(self, domains: Domains) -> Self | None:
        size = len(self.constants) - 2
        self.confine(domains, {size: (0, size - 1)})
        return Global.folded(self, domains)

    def narrow_spans(self, domains: Domains) -> None:
        *items, (first, last), _ = self.spans_in(domains)
        if within := items[max(first, 0) : max(last + 1, 0)]:
            lows, highs = zip(*within, strict=True)
            self.confine(domains, {len(items) + 1: (min(lows), max(highs))})

    def decompose(self, model: Decomposition) -> None:
        *items, index, result = self.as_variables(model)
        spans = {place: self.spans[place] for place in model.domains.values(index)}
        if all(low == high for low, high in spans.values()):
            model.table([index, result], [(place, low) for place, (low, _) in spans.items()])
            return
        for place in spans:
            model.linear([(result, 1), (items[place], -1)], "==", 0, when=(index, place))
