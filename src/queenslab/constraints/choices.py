"""`at_most_one` and `exactly_one` of some choices. One that is listed twice counts twice."""

import operator
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from queenslab.constraints.constraint import Choice, Constraint, Decomposition, Partial
from queenslab.constraints.domains import Domains, require
from queenslab.constraints.statement import Statement, caller


def at_most_one(model: Statement, choices: Iterable[Choice]) -> None:
    """At most one of these (variable, value) pairs holds."""
    model.constraints.append(Choices("at_most_one", caller(), *model._choices(choices)))


def exactly_one(model: Statement, choices: Iterable[Choice]) -> None:
    """Exactly one of these (variable, value) pairs holds."""
    model.constraints.append(Choices("exactly_one", caller(), *model._choices(choices)))


@dataclass(frozen=True, slots=True)
class OnChoices(Constraint):
    """A constraint on whether each variable has the value beside it."""

    values: tuple[int, ...]

    @property
    def choices(self) -> list[Choice]:
        return list(zip(self.variables, self.values, strict=True))

    def with_choices(self, choices: Iterable[Choice]) -> Self:
        listed = list(choices)
        variables, values = tuple(v for v, _ in listed), tuple(x for _, x in listed)
        return replace(self, variables=variables, values=values)

    def possible(self, domains: Domains) -> Self:
        """It without the choices that the domains lack."""
        kept = [(v, x) for v, x in self.choices if x in domains.members(v)]
        return self if len(kept) == len(self.values) else self.with_choices(kept)


@dataclass(frozen=True, slots=True)
class Choices(OnChoices):
    @property
    def exact(self) -> bool:
        return self.kind == "exactly_one"

    def broken(self, values: Partial) -> bool:
        now = [values[variable] for variable in self.variables]
        made = sum(map(operator.eq, now, self.values))
        return made > 1 or (self.exact and not made and None not in now)

    def folded(self, domains: Domains) -> Constraint | None:
        choices, givens = self.choices, domains.givens
        made = sum(givens.get(variable) == value for variable, value in choices)
        require(made <= 1)
        times = Counter(choice for choice in choices if choice[0] not in givens)
        for (variable, value), listed in times.items():
            if made + listed > 1:
                domains.remove(variable, [value])
        if made:
            return None
        left = self.with_choices(choice for choice, listed in times.items() if listed == 1)
        if len({variable for variable, _ in times}) > 1:
            return left
        if self.exact:
            require(left.variables)
            domains.keep(left.variables[0], left.values)
        return None

    def fitted(self, domains: Domains) -> Self | None:
        left = self.possible(domains)
        require(left.values or not self.exact)
        return left if self.exact or len(set(left.variables)) > 1 else None

    def decompose(self, model: Decomposition) -> None:
        choices = [
            (model.boolean(choice), 1) if model.domains.is_wide(choice[0]) else choice
            for choice in self.choices
        ]
        if model.takes(self.kind) and choices != self.choices:
            model.choices(self.kind, choices)
        elif not self.exact and model.takes("exactly_one") and not model.takes(self.kind):
            model.choices("exactly_one", [*choices, (model.hidden([0, 1]), 1)])
        elif model.takes("linear", "table", "rule"):
            made = [(model.boolean(choice), 1) for choice in choices]
            model.linear(made, "==" if self.exact else "<=", 1)
        else:
            model.choices("at_most_one", choices)
            if self.exact:
                model.choices("at_least_one", choices)
