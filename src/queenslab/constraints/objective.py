"""`minimise` and `maximise`: the one sum that a problem wants least or greatest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from queenslab.constraints.linear import Linear
from queenslab.constraints.statement import Statement
from queenslab.errors import InputError


@dataclass(frozen=True, slots=True)
class Objective:
    """The variables' values times their coefficients, added to `constant`."""

    variables: tuple[int, ...]
    coefficients: tuple[int, ...]
    maximises: bool
    constant: int = 0

    @property
    def terms(self) -> list[tuple[int, int]]:
        return list(zip(self.variables, self.coefficients, strict=True))

    def with_terms(self, terms: Mapping[int, int], fixed: int) -> "Objective":
        return Objective(tuple(terms), tuple(terms.values()), self.maximises, self.constant + fixed)

    def as_good_as(self, limit: int) -> Linear:
        """The constraint that it is at least as good as this. Folding finds its spans."""
        rest = ">=" if self.maximises else "<=", limit - self.constant, ()
        return Linear("linear", (__file__, 0), self.variables, self.coefficients, *rest)

    def of(self, values: Sequence[int]) -> int:
        return self.constant + sum(factor * values[variable] for variable, factor in self.terms)


def sign_of(sense: str | None) -> int:
    """What turns an objective into a cost, of which less is better."""
    return -1 if sense == "maximise" else 1


class Optimising(Statement):
    """A statement that may have an objective."""

    objective: Objective | None = None

    def minimise(self, variables: Iterable[int], coefficients: Iterable[int] | None = None) -> None:
        """Ask for the least sum of the values times their coefficients, which default to 1."""
        self._set_objective("minimise", variables, coefficients)

    def maximise(self, variables: Iterable[int], coefficients: Iterable[int] | None = None) -> None:
        """Ask for the greatest sum of the values times their coefficients, which default to 1."""
        self._set_objective("maximise", variables, coefficients)

    def _set_objective(
        self, name: str, variables: Iterable[int], coefficients: Iterable[int] | None
    ) -> None:
        if self.objective:
            raise InputError(f"{name}: the model has an objective already, and may have only one")
        members = self._variables(name, variables)
        factors = (1,) * len(members)
        if coefficients is not None:
            factors = self._one_for_each(name, "coefficients", coefficients, members)
        self._term_spans(name, members, factors)
        self.objective = Objective(members, factors, name == "maximise")
