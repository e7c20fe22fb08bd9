"""What can be traced: an instance, by its rules alone, and an exercise."""

import textwrap
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from queenslab.core.constraints import Constraint
from queenslab.core.instance import Instance, Pairwise
from queenslab.core.picture import picture_of, title
from queenslab.core.solver import Mode
from queenslab.errors import place
from queenslab.plugins.problems import plugins_of
from queenslab.problems.board import LARGEST_DRAWN, Board, Cell, cells
from queenslab.search import Search, Tree
from queenslab.teaching.exercises import Entry
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.handover import Handover
from queenslab.teaching.trace.recording import Look, Recorder, Trace

MOST_RIVALS_NAMED = 3


class Placement(NamedTuple):
    variable: int
    value: int


class Objection(NamedTuple):
    """Why a placement is pruned, and the earlier placement that is most to blame."""

    reason: str
    rival: Placement | None = None


def label(instance: Instance, variable: int, value: int) -> str:
    if not isinstance(instance, Board):
        return f"{instance.variable_name(variable)} = {value}"
    return f"{instance.symbol(value)} at {list(instance.square_of(variable, value))}"


class Rules(Tree[Placement]):
    """The search of `textbook`, which also meets the values that the givens rule out."""

    def __init__(
        self, instance: Instance, domains: Sequence[Sequence[int]], fixed: Mapping[int, int]
    ) -> None:
        self.instance, self.domains, self.fixed = instance, domains, fixed
        self.free = [variable for variable in range(len(domains)) if variable not in fixed]

    @abstractmethod
    def objection(self, placement: Placement) -> Objection | None: ...

    def clash(self) -> str | None:
        return self.instance.clash()

    def candidates(self) -> Iterator[Placement]:
        variable = self.free[len(self.path)]
        return (Placement(variable, value) for value in self.domains[variable])

    def promising(self, placement: Placement) -> bool:
        return not self.objection(placement)

    def reason(self, placement: Placement) -> str:
        objection = self.objection(placement)
        return objection.reason if objection else ""

    def goal(self) -> bool:
        return len(self.path) == len(self.free)

    def label(self, placement: Placement) -> str:
        given = "the given " if placement.variable in self.fixed else ""
        return given + label(self.instance, *placement)

    def look(self, placement: Placement) -> Look:
        if not isinstance(board := self.instance, Board):
            return Look(self.label(placement))
        objection = self.objection(placement)
        rival = objection.rival if objection else None
        return Look(
            self.label(placement),
            board.square_of(*placement),
            board.symbol(placement.value),
            board.square_of(*rival) if rival else None,
        )


class PairwiseRules(Rules):
    instance: Pairwise

    def __init__(self, instance: Pairwise) -> None:
        super().__init__(instance, [instance.values] * instance.variable_count, instance.fixed)
        self.givens = [Placement(*given) for given in instance.fixed.items()]

    def objection(self, placement: Placement) -> Objection | None:
        for other in *self.givens, *self.path:
            if shared := self.instance.conflict(*placement, *other):
                return Objection(f"same {shared} as {self.label(other)}", other)
        ban = self.instance.ban(*placement)
        return Objection(ban) if ban else None


class StatedRules(Rules):
    """By the constraints that `build` states. A variable with one value counts as given."""

    def __init__(self, instance: Instance) -> None:
        domains = instance.stated.domains
        fixed = {variable: values[0] for variable, values in enumerate(domains) if len(values) == 1}
        super().__init__(instance, domains, fixed)
        self.values = [fixed.get(variable) for variable in range(len(domains))]
        self.constraints = instance.stated.constraints_by_variable()

    def clash(self) -> str | None:
        broken = (one for one in self.instance.stated.constraints if one.broken(self.values))
        return super().clash() or next((f"nothing can meet {one}" for one in broken), None)

    def apply(self, placement: Placement) -> None:
        self.values[placement.variable] = placement.value

    def undo(self, placement: Placement) -> None:
        self.values[placement.variable] = None

    def objection(self, placement: Placement) -> Objection | None:
        values = self.values.copy()
        values[placement.variable] = placement.value
        broken = (one for one in self.constraints[placement.variable] if one.broken(values))
        if not (constraint := next(broken, None)):
            return None
        rivals = list(_needed(constraint, values, placement.variable))
        named = ", ".join(map(self.label, rivals[:MOST_RIVALS_NAMED]))
        more = len(rivals) - MOST_RIVALS_NAMED
        reason = f"breaks {constraint.kind}" + (f" with {named}" if named else "")
        reason += f" and {more:,} more" if more > 0 else ""
        reason += f" ({place(*constraint.source)})" if plugins_of(type(self.instance)) else ""
        return Objection(reason, rivals[0] if len(rivals) == 1 else None)


def _needed(constraint: Constraint, values: list[int | None], last: int) -> Iterator[Placement]:
    """Clear each other value that the constraint stays broken without, and yield the rest."""
    for variable in sorted(set(constraint.variables) - {last}):
        if (value := values[variable]) is not None:
            values[variable] = None
            if not constraint.broken(values):
                values[variable] = value
                yield Placement(variable, value)


def blank_trace(instance: Instance) -> Trace:
    trace = Trace(title(instance, with_id=False))
    if not isinstance(instance, Board):
        trace.picture = picture_of(instance).html
    elif instance.n <= LARGEST_DRAWN:
        trace.board, trace.box, trace.regions = cells(instance), instance.box, instance.regions
    return trace


def trace_instance(instance: Instance, counting: bool, max_steps: int) -> Trace:
    """Up to the first solution, or when counting, the whole tree."""
    trace = blank_trace(instance)
    rules = PairwiseRules(instance) if isinstance(instance, Pairwise) else StatedRules(instance)
    if clash := rules.clash():
        trace.outcome = f"Unsolvable without a search: {clash}."
        return trace

    def run(search: Search[Placement]) -> str:
        solvable = search.count() > 0 if counting else search.first() is not None
        return "Solvable." if solvable else "Unsolvable."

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
