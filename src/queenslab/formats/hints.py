"""What the user says about files that do not say it themselves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from queenslab.core.instance import Instance
from queenslab.plugins.problems import find_problem

FLAGS = ("format", "signs", "boxes", "diagonals", "base", "alphabet")
"""The `params` that have flags of their own. A file that does not need one passes it over."""


@dataclass(frozen=True)
class Hints:
    """`params` are for whichever reader wants them, by name, as the user wrote them."""

    problem: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.problem is not None:
            find_problem(self.problem)


class Took(NamedTuple):
    """What a reader may yield for an instance: with the `names` of the `params` that it needed.

    One that is `named`, as in JSON, is not named after its file. `guess` is what the file was
    taken for, if nothing but its content said so.
    """

    instance: Instance
    names: frozenset[str] = frozenset()
    named: bool = False
    guess: str | None = None


class Doubt(NamedTuple):
    """What a reader may yield to warn that a line could mean something else."""

    number: int
    text: str


Reading = Iterator[Instance | Took | Doubt]
