"""`at_least_one` of some choices is made: a clause."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from queenslab.constraints.choices import OnChoices
from queenslab.constraints.constraint import Choice, Constraint, Decomposition, Partial
from queenslab.constraints.domains import Domains, require
from queenslab.constraints.statement import Statement, caller


def at_least_one(model: Statement, choices: Iterable[Choice]) -> None:
    """At least one of these (variable, value) pairs holds."""
    model.constraints.append(AtLeastOne("at_least_one", caller(), *model._choices(choices)))


@dataclass(frozen=True, slots=True)
class AtLeastOne(OnChoices):
    def broken(self, values: Partial) -> bool:
        return all(values[variable] not in (None, value) for variable, value in self.choices)

    def folded(self, domains: Domains) -> Constraint | None:
        choices, givens = self.choices, domains.givens
        if any(givens.get(variable) == value for variable, value in choices):
            return None
        free = dict.fromkeys(choice for choice in choices if choice[0] not in givens)
        left = self if len(free) == len(choices) else self.with_choices(free)
        if len(set(left.variables)) > 1:
            return left
        require(left.variables)
        domains.keep(left.variables[0], left.values)
        return None

    def fitted(self, domains: Domains) -> Self:
        require((left := self.possible(domains)).values)
        return left

    def decompose(self, model: Decomposition) -> None:
        choices = self.choices
        if any(map(model.domains.is_wide, self.variables)):
            model.choices(self.kind, [(model.boolean(choice), 1) for choice in choices])
        elif model.takes("table", "rule"):
            variables, values = zip(*map(model.negation, choices), strict=True)
            model.table(variables, [values], allowed=False)
        elif model.takes("linear"):
            model.linear([(model.boolean(choice), 1) for choice in choices], ">=", 1)
        else:
            first = model.hidden(list(range(len(choices))))  # The first choice that is made.
            for place, choice in enumerate(choices):
                later = [(first, other) for other in range(place + 1, len(choices))]
                model.choices("at_most_one", [(first, place), model.negation(choice)])
                model.choices("at_most_one", [choice, *later])
