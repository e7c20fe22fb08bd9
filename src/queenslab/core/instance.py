"""What every problem provides. All of it but `model` works from the rules alone.

variable    one choice of the whole instance (a row, a cell), numbered from 0
assignment  a value for every variable, in order
given       one fact that narrows the instance: a queen, a block, a diagonal, a clue
"""

import hashlib
import json
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from queenslab.errors import InputError, brief, unknown

if TYPE_CHECKING:
    from queenslab.core.model import Model

Square = tuple[int, int]
Solution = Sequence[int] | Sequence[Sequence[int]]
LARGEST_NUMBER = 2**63 - 1

_canonical = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False).encode


class Origin(NamedTuple):
    """Where a generated instance came from. The first K diagonals of a file have `k` alone."""

    generator: str | None = None
    k: int | None = None
    placed: int | None = None
    seed: int | None = None
    sample: int | None = None

    @classmethod
    def from_json(cls, record: object) -> Self:
        if not isinstance(record, Mapping):
            raise InputError(f"origin: expected an object, found {brief(record)}")
        for key, value in record.items():
            if key not in cls._fields:
                raise unknown("key in origin", key, cls._fields)
            if value is not None and key == "generator":
                check_text("origin.generator", value)
            elif value is not None:
                whole_number(f"origin.{key}", value, 0, LARGEST_NUMBER)
        return cls(**record)


class Given(NamedTuple):
    """`kind` is the problem's own word, and `where` its numbers, such as a square."""

    kind: str
    where: tuple[int, ...]


@dataclass(frozen=True)
class Instance(ABC):
    """An immutable instance. Two are equal when their ids are: name and origin do not count."""

    problem: ClassVar[str]
    name: str | None = field(default=None, kw_only=True, compare=False)
    origin: Origin | None = field(default=None, kw_only=True, compare=False)

    if TYPE_CHECKING:

        @property
        def n(self) -> int:
            """The side of the board."""

    def __post_init__(self) -> None:
        if self.name is not None:
            check_text("name", self.name)

    @property
    def canonical_json(self) -> str:
        return _canonical({"problem": self.problem, **self.content()})

    @cached_property
    def id(self) -> str:
        return id_of(self.canonical_json)

    def to_json(self) -> dict[str, Any]:
        """The instance as a line of JSON Lines holds it, with its name and origin."""
        record: dict[str, Any] = {"problem": self.problem}
        if self.name is not None:
            record["name"] = self.name
        record |= self.content()
        if self.origin is not None:
            record["origin"] = {k: v for k, v in self.origin._asdict().items() if v is not None}
        return record

    def _repr_html_(self) -> str:
        from queenslab.problems.drawing import draw_html

        return draw_html(self)

    @abstractmethod
    def content(self) -> dict[str, Any]:
        """The fields that make the id: sorted, without repeats, and without empty lists."""

    # The rules

    @property
    @abstractmethod
    def variable_count(self) -> int: ...

    @property
    @abstractmethod
    def values(self) -> range:
        """The values that any variable chooses from."""

    @property
    @abstractmethod
    def fixed(self) -> Mapping[int, int]:
        """The variables that givens settle, with their values. Only sound with no `clash`."""

    def ban(self, variable: int, value: int) -> str | None:
        """Why this value is forbidden whatever the other variables hold, in a few words."""
        return None

    @abstractmethod
    def conflict(self, variable: int, value: int, other: int, other_value: int) -> str | None:
        """What two different variables would share and may not, such as "diagonal"."""

    @abstractmethod
    def clash(self) -> str | None:
        """How the givens break the rules among themselves, if they do."""

    @abstractmethod
    def fault(self, solution: Any) -> str | None:
        """The checker: the first rule or given that a claimed solution breaks."""

    @abstractmethod
    def solution_from(self, assignment: Sequence[int]) -> Solution: ...

    def completed(self, free: Iterator[int]) -> Solution:
        """The solution in which the variables that are not `fixed` take these values in turn."""
        fixed, variables = self.fixed, range(self.variable_count)
        return self.solution_from([fixed[v] if v in fixed else next(free) for v in variables])

    @abstractmethod
    def assignment_of(self, solution: Any) -> list[int]: ...

    @abstractmethod
    def model(self) -> "Model":
        """What solvers receive. Its variables are those not `fixed`, in ascending order."""

    # Relatives, for cross-checking, shrinking and explaining

    @abstractmethod
    def givens(self) -> list[Given]:
        """Every given. Leaving one out never loses a solution."""

    @abstractmethod
    def given_for(self, variable: int, value: int) -> Given:
        """The given that would settle a variable."""

    @abstractmethod
    def with_givens(self, givens: Iterable[Given]) -> Self:
        """A nameless instance of the same size with just these givens."""

    def symmetries(self) -> dict[str, Self]:
        """Its turned and mirrored images by name. Each has as many solutions as it has."""
        return {}

    def smaller(self) -> Iterator[Self]:
        """Smaller instances that resemble it, the smallest first."""
        return iter(())

    def near_solutions(self, doubted: Sequence[Given]) -> Iterator[tuple[Given, Solution]]:
        """Quick guesses: some of these givens, each with a solution that breaks no other."""
        return iter(())

    # Showing it

    @property
    def box(self) -> int | None:
        """The side of the boxes to outline, on a board that has them."""
        return None

    @abstractmethod
    def square_of(self, variable: int, value: int) -> Square:
        """Where a placement stands on the board."""

    def symbol(self, value: int) -> str:
        """What a placement looks like there."""
        return str(value)

    @abstractmethod
    def variable_name(self, variable: int) -> str: ...

    @abstractmethod
    def describe(self, given: Given) -> str: ...

    @abstractmethod
    def given_squares(self) -> dict[Square, str | None]:
        """The squares that givens touch: the symbol there, or None for a closed square."""

    def dead_end(self) -> str | None:
        """A reason for having no solution that can be seen without a search, if there is one."""
        return self.clash()


def id_of(canonical_json: str) -> str:
    return hashlib.sha256(canonical_json.encode()).hexdigest()[:16]


def whole_number(what: str, value: Any, low: int, high: int) -> int:
    """`value` as a Python integer, if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{what}: expected a whole number, found {brief(value)}")
    number = operator.index(value)
    if not low <= number <= high:
        raise InputError(f"{what}: {brief(number)} is outside {low}..{high}")
    return number


def as_list(what: str, value: Any) -> list[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{what}: expected a list, found {brief(value)}")
    return list(value)


def check_text(what: str, value: object) -> None:
    if not isinstance(value, str):
        raise InputError(f"{what}: expected text, found {brief(value)}")
    if any("\ud800" <= character <= "\udfff" for character in value):
        raise InputError(f"{what}: {brief(value)} is not valid Unicode")
