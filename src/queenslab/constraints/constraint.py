"""What every kind of constraint provides, and what it may use to decompose itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeVar

from queenslab.constraints.domains import Domains, Span, require
from queenslab.errors import brief, place

T = TypeVar("T")

Choice = tuple[int, int]
Terms = Iterable[tuple[int, int]]
"""A sum, as each variable with its coefficient."""
Partial = Sequence[int | None]
"""A value for each of the model's variables, or None where it has none yet."""


class Decomposition(Protocol):
    """The model on which a constraint states itself anew. What the solver does not take of that
    is decomposed in its turn.
    """

    domains: Domains

    def takes(self, *kinds: str) -> bool:
        """Whether the solver lists one of these kinds."""

    def hidden(self, values: Sequence[int]) -> int:
        """A new variable with these ascending values. The others must determine it."""

    def constant(self, value: int) -> int:
        """A given with this value."""

    def boolean(self, choice: Choice) -> int:
        """A variable that is 1 if the choice is made, and else 0."""

    def negation(self, choice: Choice) -> Choice:
        """A choice that is made just when this one is not."""

    def truth(self, terms: Terms, relation: str, total: int) -> int:
        """A variable that is 1 if the sum stands in this relation to the total, and else 0."""

    def gated(self, boolean: int, variable: int) -> tuple[int, int]:
        """A term that equals the variable if the Boolean is 1, and else 0."""

    def bits(self, variable: int) -> tuple[int, list[tuple[int, int]]]:
        """A number, and Booleans with their weights, which add up to the variable."""

    def add(self, constraint: "Constraint") -> None: ...

    def all_different(self, variables: Sequence[int]) -> None: ...

    def linear(
        self, terms: Terms, relation: str, total: int, when: Choice | None = None
    ) -> None: ...

    def table(
        self, variables: Sequence[int], rows: Iterable[tuple[int, ...]], allowed: bool = True
    ) -> None: ...

    def choices(self, kind: str, choices: Iterable[Choice]) -> None:
        """An `at_least_one`, `at_most_one` or `exactly_one`."""


@dataclass(frozen=True, slots=True)
class Constraint(ABC):
    """A rule on some variables, which may name one twice. `source` is where it was stated.

    The checker uses `broken` alone, so that it shares no fault with folding or decomposing.
    """

    kind: str
    source: tuple[str, int]
    variables: tuple[int, ...]

    @abstractmethod
    def broken(self, values: Partial) -> bool:
        """Whether the values break it. While some are None, only if no hope is left."""

    def survivors(
        self, values: list[int | None], open_values: dict[int, list[int]]
    ) -> dict[int, list[int]]:
        """For each of its open variables, those of its values that do not break it."""
        found: dict[int, list[int]] = {v: [] for v in open_values.keys() & self.variables}
        for variable, kept in found.items():
            for value in open_values[variable]:
                values[variable] = value
                if not self.broken(values):
                    kept.append(value)
            values[variable] = None
        return found

    @property
    def survivor_cost(self) -> float:
        """About how many steps `survivors` takes for each value."""
        return len(self.variables) / 2

    @abstractmethod
    def folded(self, domains: Domains) -> "Constraint | None":
        """What is left of it without the givens, or None if it has narrowed the domains to fit."""

    def narrow_spans(self, domains: Domains) -> None:  # noqa: B027
        """Cut the ends of its variables' domains. It is asked only if one of them is wide."""

    @abstractmethod
    def fitted(self, domains: Domains) -> "Constraint | None":
        """It without the values that the domains lack, or None if nothing can break it.

        This comes after all narrowing, and must not narrow.
        """

    @property
    def is_usual(self) -> bool:
        """False for a case that libraries refuse or read otherwise, and so get decomposed."""
        return True

    @abstractmethod
    def decompose(self, model: Decomposition) -> None:
        """State it in other kinds. It has been folded and fitted."""

    def __str__(self) -> str:
        return f"{self.kind} on the variables {brief(list(self.variables))} ({place(*self.source)})"


@dataclass(frozen=True, slots=True)
class Global(Constraint):
    """A constraint on a list of operands, each of which is a variable or a number.

    `constants` has each operand's number, or None where it is the next of `variables`.
    `spans` has each operand's least and greatest value.
    """

    constants: tuple[int | None, ...]
    spans: tuple[Span, ...]

    @abstractmethod
    def is_hopeless(self, spans: list[Span]) -> bool:
        """Whether no operands within these spans can meet it. Exact if each span is one value."""

    def operands(self, of_variable: Sequence[T]) -> list[T | int]:
        """Each operand's number, or else its variable's item in this list."""
        rest = iter(self.variables)
        return [of_variable[next(rest)] if x is None else x for x in self.constants]

    def as_variables(self, model: Decomposition) -> list[int]:
        """Each operand's variable, with a given for a number."""
        rest = iter(self.variables)
        return [next(rest) if x is None else model.constant(x) for x in self.constants]

    def broken(self, values: Partial) -> bool:
        known = zip(self.operands(values), self.spans, strict=True)
        return self.is_hopeless([span if x is None else (x, x) for x, span in known])

    def folded(self, domains: Domains) -> Self | None:
        rest, givens = iter(self.variables), domains.givens
        constants = tuple(givens.get(next(rest)) if x is None else x for x in self.constants)
        variables = tuple(variable for variable in self.variables if variable not in givens)
        return replace(self, variables=variables, constants=constants)

    def fitted(self, domains: Domains) -> Self | None:
        spans = self.spans_in(domains)
        require(not self.is_hopeless(spans))
        return replace(self, spans=tuple(spans)) if any(a < b for a, b in spans) else None

    def spans_in(self, domains: Domains) -> list[Span]:
        rest = iter(self.variables)
        return [domains.span(next(rest)) if x is None else (x, x) for x in self.constants]

    def confine(self, domains: Domains, spans: dict[int, tuple[float, float]]) -> None:
        """Keep each of these operands, by its place in the list, within a span."""
        places = (place for place, x in enumerate(self.constants) if x is None)
        for at, variable in zip(places, self.variables, strict=True):
            if at in spans:
                domains.between(variable, *spans[at])
