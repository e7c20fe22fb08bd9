"""What travels through the harness.

entry    one sample of a generator, or one position in a file
item     one run still to do, by the batch's solver
batch    items that one worker runs in a row
outcome  a checked and measured answer
"""

import math
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from queenslab.core.solver import Mode, Status
from queenslab.errors import InputError, brief
from queenslab.plugins.solvers import SolverInfo
from queenslab.problems import Instance, Origin, Solution
from queenslab.study.grid import Recipe

MEGABYTE = 2**20


@dataclass(frozen=True)
class Conditions:
    """The question that every run answers, and its limits in seconds and megabytes."""

    mode: Mode = Mode.SOLVE
    time_limit: float | None = None
    memory_limit: float | None = None

    @classmethod
    def of(cls, count: bool, time_limit: float | None, memory_limit: float | None) -> "Conditions":
        """From a user's settings. None and infinity both mean no limit."""
        return cls(
            Mode.COUNT if count else Mode.SOLVE,
            _limit("--time-limit", time_limit),
            _limit("--memory-limit", memory_limit),
        )


def _limit(flag: str, limit: float | None) -> float | None:
    if limit is None or limit == math.inf:
        return None
    if not isinstance(limit, int | float) or not limit > 0:
        raise InputError(f"{flag}: expected a number above 0, found {brief(limit)}")
    return float(limit)


class Item(NamedTuple):
    """`rank` is the entry's place in the input. A recipe is drawn by the worker."""

    rank: int
    source: Recipe | Instance
    repeat: int = 0


class Batch(NamedTuple):
    solver: SolverInfo
    conditions: Conditions
    items: list[Item]


class Outcome(NamedTuple):
    status: Status
    solution: Solution | None = None
    count: int | None = None  # type: ignore[assignment]
    message: str | None = None
    branches: int | None = None
    backtracks: int | None = None
    build_seconds: float | None = None
    solve_seconds: float | None = None
    seconds: float = 0.0
    cpu_seconds: float | None = None
    proved: bool = False


Drawn = tuple[int | None, str]
"""What the store needs of an instance that a worker drew: `placed`, and its canonical JSON."""


def drawn_of(instance: Instance) -> Drawn:
    return (instance.origin or Origin()).placed, instance.canonical_json


class Finished(NamedTuple):
    item: Item
    outcome: Outcome
    drawn: Drawn | None


@dataclass(frozen=True)
class Run:
    """One solver on one instance. docs/formats.md describes the fields."""

    instance: str
    name: str | None
    problem: str
    solver: str
    solver_version: str
    mode: Mode
    repeat: int
    time_limit: float | None
    memory_limit: float | None
    host: str
    generator: str | None
    n: int
    k: int | None
    placed: int | None
    seed: int | None
    sample: int | None
    status: Status
    solution: Solution | None
    count: int | None
    message: str | None
    branches: int | None
    backtracks: int | None
    branch_unit: str | None
    build_seconds: float | None
    solve_seconds: float | None
    seconds: float
    cpu_seconds: float | None
    proved: bool
    _board: Instance = field(repr=False, compare=False)

    @classmethod
    def of(cls, instance: Instance, batch: Batch, done: Finished, host: str) -> "Run":
        return cls(
            instance=instance.id,
            name=instance.name,
            problem=instance.problem,
            solver=batch.solver.label,
            solver_version=batch.solver.version,
            repeat=done.item.repeat,
            host=host,
            n=instance.n,
            branch_unit=batch.solver.branch_unit,
            _board=instance,
            **asdict(batch.conditions),
            **(instance.origin or Origin())._asdict(),
            **done.outcome._asdict(),
        )

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RUN_FIELDS}

    def _repr_html_(self) -> str:
        from html import escape

        from queenslab.problems.drawing import draw_html

        solution = self.solution if self.status == Status.SOLVABLE else None
        return f"{draw_html(self._board, solution)}<p>{escape(str(self))}</p>"

    def __str__(self) -> str:
        parts = [f"{self.solver}: {self.status}"]
        if self.count is not None:
            parts.append(f"{self.count:,} solution{'' if self.count == 1 else 's'}")
        if self.branches is not None:
            parts.append(f"{self.branches:,} {self.branch_unit or 'branches'}")
        if self.backtracks is not None:
            undone = "conflicts" if self.branch_unit == "decisions" else "backtracks"
            parts.append(f"{self.backtracks:,} {undone}")
        parts.append(
            f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1e3:.3g} ms"
        )
        return ", ".join(parts) + (f" ({self.message})" if self.message else "")


RUN_FIELDS = tuple(name for name in Run.__annotations__ if not name.startswith("_"))
