"""`circuit`: each position names its successor, and together they make one cycle."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from queenslab.constraints.constraint import Decomposition, Global
from queenslab.constraints.domains import Domains, Span
from queenslab.constraints.statement import Statement


def circuit(model: Statement, successors: Iterable[int]) -> None:
    """One cycle goes through all the positions. A lone position is its own successor."""
    model._add_global(Circuit, "circuit", model._variables("circuit", successors, "successors"))


@dataclass(frozen=True, slots=True)
class Circuit(Global):
    """Its operands are the successors. Once it is fitted, there are at least two, all in range."""

    def is_hopeless(self, spans: list[Span]) -> bool:
        after = {place: low for place, (low, high) in enumerate(spans) if low == high}
        if len(set(after.values()).intersection(range(len(spans)))) < len(after):
            return True
        while after:  # No two paths join, so a walk ends where it began, or at an unknown.
            start, place = after.popitem()
            length = 1
            while place in after:
                place, length = after.pop(place), length + 1
            if place == start and length < len(spans):
                return True
        return False

    def folded(self, domains: Domains) -> Self | None:
        size = len(self.constants)
        self.confine(domains, dict.fromkeys(range(size), (0, size - 1)))
        places = (place for place, x in enumerate(self.constants) if x is None)
        for place, variable in zip(places, self.variables, strict=True) if size > 1 else ():
            domains.remove(variable, [place])
        return Global.folded(self, domains)

    def decompose(self, model: Decomposition) -> None:
        """Each position has its distance from position 0, which grows by one at each step."""
        successors = self.as_variables(model)
        size = len(successors)
        model.domains.require_room(4 * sum(len(model.domains.values(x)) for x in successors))
        distances = [model.constant(0), *(model.hidden(range(1, size)) for _ in successors[1:])]
        model.all_different(successors)
        for own, successor in zip(distances, successors, strict=True):
            for place in model.domains.values(successor):
                step = [(distances[place], 1), (own, -1)]
                model.linear(step, "==", 1 if place else 1 - size, when=(successor, place))
