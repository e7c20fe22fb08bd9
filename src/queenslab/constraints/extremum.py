"""`minimum` and `maximum`: a result equals the least or the greatest of some values."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

from queenslab.constraints.constraint import Decomposition, Global
from queenslab.constraints.domains import Domains, Span
from queenslab.constraints.statement import Statement
from queenslab.errors import InputError


def minimum(model: Statement, variables: Iterable[int], result: int) -> None:
    """`result` equals the least of the values."""
    model._add_global(Extremum, "minimum", _operands(model, "minimum", variables, result))


def maximum(model: Statement, variables: Iterable[int], result: int) -> None:
    """`result` equals the greatest of the values."""
    model._add_global(Extremum, "maximum", _operands(model, "maximum", variables, result))


def _operands(
    model: Statement, kind: str, variables: Iterable[int], result: int
) -> tuple[int, ...]:
    if not (items := model._variables(kind, variables)):
        raise InputError(f"{kind}: it needs at least one variable")
    return items + model._variables(kind, [result])


@dataclass(frozen=True, slots=True)
class Extremum(Global):
    """Its operands are the items and the result."""

    def is_hopeless(self, spans: list[Span]) -> bool:
        *items, (least, most) = spans
        pick = min if self.kind == "minimum" else max
        return pick(low for low, _ in items) > most or pick(high for _, high in items) < least

    def narrow_spans(self, domains: Domains) -> None:
        *items, (least, most) = self.spans_in(domains)
        pick, limit = (min, (least, inf)) if self.kind == "minimum" else (max, (-inf, most))
        lows, highs = zip(*items, strict=True)
        spans: dict[int, tuple[float, float]] = dict.fromkeys(range(len(items)), limit)
        self.confine(domains, spans | {len(items): (pick(lows), pick(highs))})

    def decompose(self, model: Decomposition) -> None:
        *items, result = self.as_variables(model)
        sign = 1 if self.kind == "minimum" else -1
        gaps = [[(item, sign), (result, -sign)] for item in items]
        for gap in gaps:
            model.linear(gap, ">=", 0)
        model.choices("at_least_one", [(model.truth(gap, "<=", 0), 1) for gap in gaps])
