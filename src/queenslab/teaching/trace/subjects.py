"""What can be traced: an instance, by its rules alone, and an exercise."""

import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from queenslab.core.instance import Instance
from queenslab.core.solver import Mode
from queenslab.problems.board import LARGEST_DRAWN, Cell, cells
from queenslab.search import Search, Tree
from queenslab.teaching.exercises import Entry
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.handover import Handover
from queenslab.teaching.trace.recording import Look, Recorder, Trace


class Placement(NamedTuple):
    variable: int
    value: int


class Rules(Tree[Placement]):
    """The search of `textbook`, which also meets the values that the model leaves out."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.givens = [Placement(*given) for given in instance.fixed.items()]
        self.free = [v for v in range(instance.variable_count) if v not in instance.fixed]

    def candidates(self) -> Iterator[Placement]:
        variable = self.free[len(self.path)]
        return (Placement(variable, value) for value in self.instance.values)

    def promising(self, placement: Placement) -> bool:
        return not self.instance.ban(*placement) and not self.rival(placement)

    def reason(self, placement: Placement) -> str:
        rival = self.rival(placement)
        if rival is None:
            return str(self.instance.ban(*placement))
        given = "the given " if rival.variable in self.instance.fixed else ""
        return f"same {self.instance.conflict(*placement, *rival)} as {given}{self.label(rival)}"

    def goal(self) -> bool:
        return len(self.path) == len(self.free)

    def rival(self, placement: Placement) -> Placement | None:
        """The first given or placement that conflicts with this one."""
        for other in *self.givens, *self.path:
            if other.variable != placement.variable and self.instance.conflict(*placement, *other):
                return other
        return None

    def label(self, placement: Placement) -> str:
        square = self.instance.square_of(*placement)
        return f"{self.instance.symbol(placement.value)} at {list(square)}"

    def look(self, placement: Placement) -> Look:
        rival = self.rival(placement)
        return Look(
            self.label(placement),
            self.instance.square_of(*placement),
            self.instance.symbol(placement.value),
            self.instance.square_of(*rival) if rival else None,
        )


def trace_instance(instance: Instance, counting: bool, max_steps: int) -> Trace:
    """Up to the first solution, or when counting, the whole tree."""
    title = f"{instance.problem}, n = {instance.n}"
    trace = Trace(f"{instance.name}: {title}" if instance.name else title, box=instance.box)
    if instance.n <= LARGEST_DRAWN:
        trace.board = cells(instance)
    if clash := instance.clash():
        trace.outcome = f"Unsolvable without a search: {clash}."
        return trace

    def run(search: Search[Placement]) -> str:
        solvable = search.count() > 0 if counting else search.first() is not None
        return "Solvable." if solvable else "Unsolvable."

    rules = Rules(instance)
    return Recorder(trace, rules.look, max_steps).record(rules, run)


def trace_exercise(entry: Entry, text: str, max_steps: int) -> Trace:
    exercise = entry.read(text)
    if isinstance(exercise, Handover):
        return trace_instance(exercise.instance, exercise.mode == Mode.COUNT, max_steps)
    return _trace_tree(exercise, f"{entry.name}: {entry.summary}", max_steps)


def _trace_tree(exercise: Exercise[Any], title: str, max_steps: int) -> Trace:
    grid = exercise.grid

    def look(candidate: Any) -> Look:
        if not grid:
            return Look(exercise.label(candidate))
        row, column = divmod(candidate, len(grid[0]))
        return Look(exercise.label(candidate), (row, column), grid[row][column])

    def run(search: Search[Any]) -> str:
        output = " / ".join(exercise.output(search)) or "nothing"
        return "Output: " + textwrap.shorten(output, 200, placeholder=" …")

    trace = Trace(title, [[Cell(letter, "letter") for letter in row] for row in grid])
    return Recorder(trace, look, max_steps).record(exercise, run)
