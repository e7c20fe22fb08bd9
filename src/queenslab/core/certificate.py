"""A counting argument that an instance has no solution."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from queenslab.core.model import Integers


@dataclass(frozen=True, eq=False)
class Certificate:
    """Sets of choices with whole weights. A choice is one of the instance's variables, and a value.

    Set s has the choices from `starts[s]` up to `starts[s + 1]`. A solution makes at least one
    choice of a set whose weight is positive, and at most one of a set whose weight is negative.
    So its choices would gather at least the sum of all weights. Yet that sum is above 0, and the
    sets of no single choice add up to more than 0.
    """

    weights: "Integers"
    starts: "Integers"
    variables: "Integers"
    values: "Integers"
