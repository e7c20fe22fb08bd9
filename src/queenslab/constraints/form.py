"""The form in which a solver takes a model."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from queenslab.constraints.builder import KINDS
from queenslab.constraints.constraint import Constraint
from queenslab.errors import DeclinedError
from queenslab.limits import MAX_MODEL_SIZE

_UNIVERSAL = ("table", "rule", "linear", "exactly_one", "at_most_one")
"""Any one of these kinds can state every other."""


@dataclass(frozen=True)
class Form:
    """What is not of the `kinds` is decomposed, and so is what the solver `refuses` among them.

    A range of more than `widest` values is replaced by its bits. With None, all ranges are kept.
    """

    kinds: Collection[str] = KINDS
    widest: int | None = MAX_MODEL_SIZE
    refuses: Callable[[Constraint], bool] | None = None

    def takes(self, constraint: Constraint) -> bool:
        return constraint.kind in self.kinds and not (self.refuses and self.refuses(constraint))

    @cached_property
    def is_universal(self) -> bool:
        """Whether every kind can be decomposed into its kinds."""
        return any(kind in self.kinds for kind in _UNIVERSAL)

    def require(self, examples: Mapping[str, object]) -> None:
        """Decline a model with these kinds, each with an example, if they cannot be decomposed."""
        for kind, example in examples.items():
            if kind not in self.kinds and not self.is_universal:
                raise DeclinedError(
                    f"it does not take {kind} constraints, and the model has {example}. "
                    "A solver lists those that it takes in `kinds`; see docs/writing-solvers.md"
                )
