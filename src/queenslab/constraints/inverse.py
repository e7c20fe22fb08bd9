"""`inverse`: two lists are permutations that undo each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from queenslab.constraints.constraint import Decomposition, Global
from queenslab.constraints.domains import Domains, Span
from queenslab.constraints.statement import Statement
from queenslab.errors import InputError


def inverse(model: Statement, first: Iterable[int], second: Iterable[int]) -> None:
    """`first[i]` is j exactly when `second[j]` is i."""
    there = model._variables("inverse", first, "first")
    back = model._variables("inverse", second, "second")
    if len(there) != len(back):
        raise InputError(f"inverse: first has {len(there)} variables, and second {len(back)}")
    model._add_global(Inverse, "inverse", there + back)


@dataclass(frozen=True, slots=True)
class Inverse(Global):
    """Its operands are the first list and then the second. Folding keeps them in range."""

    def is_hopeless(self, spans: list[Span]) -> bool:
        size = len(spans) // 2
        for own, other in (spans[:size], spans[size:]), (spans[size:], spans[:size]):
            known = [(i, low) for i, (low, high) in enumerate(own) if low == high]
            if any(not 0 <= j < size or not other[j][0] <= i <= other[j][1] for i, j in known):
                return True
            if len({j for _, j in known}) < len(known):
                return True
        return False

    def folded(self, domains: Domains) -> Self | None:
        size = len(self.constants) // 2
        self.confine(domains, dict.fromkeys(range(2 * size), (0, size - 1)))
        return Global.folded(self, domains)

    def decompose(self, model: Decomposition) -> None:
        operands = self.as_variables(model)
        first, second = operands[: len(operands) // 2], operands[len(operands) // 2 :]
        model.domains.require_room(8 * len(first) ** 2)
        model.all_different(first)
        for i, there in enumerate(first):
            for j, back in enumerate(second):
                model.choices("exactly_one", [(there, j), model.negation((back, i))])
