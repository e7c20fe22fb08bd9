"""What queens and Sudoku share: they make their model and check their solutions by hand."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from queenslab.core.instance import Pairwise, Solution
from queenslab.errors import InputError

NOT_IN_JSON = {"json": False}
"""The metadata of a field that only says how the user wrote the instance."""


class ShortCuts(Pairwise):
    """A problem of all-different constraints that overrides `model` and `fault`.

    On most of its instances `build` would cost more than the search, and on some it would never
    end. So only the exhaustive search and the checker of certificates call it, on small ones.
    """

    def __init_subclass__(cls) -> None:
        bases = [base for base in cls.__mro__[1:] if ShortCuts in base.__bases__]
        if bases and vars(cls).keys() & {"build", "problem"}:
            raise InputError(
                f"solvers have short cuts for {bases[0].__name__}, which would pass over the "
                f"rules of {cls.__name__}; make it a subclass of queenslab.Instance"
            )

    @classmethod
    def conformed_fields(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """None is changed here, as its own `__post_init__` checks them."""
        return {}

    def check_sound(self) -> None:
        pass

    def possible_values(self) -> Sequence[Sequence[int]]:
        return [self.values] * self.variable_count

    def helper_variables(self) -> frozenset[int]:
        return frozenset()

    def stated_kinds(self) -> Mapping[str, object]:
        return {"all_different": "only those"}

    def objective_sense(self) -> None:
        return None

    def completed(self, free: Iterator[int]) -> Solution:
        fixed, variables = self.fixed, range(self.variable_count)
        return self.solution_from([fixed[v] if v in fixed else next(free) for v in variables])

    def solution_fault(self, solution: Any) -> str | None:
        return self.fault(solution)
