"""Tracing an instance by its rules alone, as `textbook` searches it."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from queenslab.constraints.constraint import Constraint
from queenslab.core.instance import Instance, Pairwise, title
from queenslab.core.picture import picture_of
from queenslab.core.repeats import REPEATED, Repeats
from queenslab.errors import place
from queenslab.plugins.models import Remodelled
from queenslab.plugins.problems import plugins_of
from queenslab.problems.shared.board import LARGEST_DRAWN, Board
from queenslab.search import Search, Tree
from queenslab.teaching.trace.drawing import drawing_of
from queenslab.teaching.trace.naming import label, listed, look_of
from queenslab.teaching.trace.nodes import Look, Verdict
from queenslab.teaching.trace.recording import Recorder, Trace


class Placement(NamedTuple):
    variable: int
    value: int


class Objection(NamedTuple):
    """Why a placement is pruned, and the earlier placement that is most to blame."""

    reason: str
    rival: Placement | None = None


class Rules(Tree[Placement]):
    """The search of `textbook`, which also meets the values that the givens rule out."""

    def __init__(
        self, instance: Instance, domains: Sequence[Sequence[int]], fixed: Mapping[int, int]
    ) -> None:
        self.instance, self.domains, self.fixed = instance, domains, fixed
        self.free = [variable for variable in range(len(domains)) if variable not in fixed]
        self.values = [fixed.get(variable) for variable in range(len(domains))]
        self.repeats = Repeats(instance.helper_variables())

    @abstractmethod
    def broken_rule(self, placement: Placement) -> Objection | None: ...

    def objection(self, placement: Placement) -> Objection | None:
        if self.repeats and self.values_with(placement) in self.repeats:
            return Objection(REPEATED)
        return self.broken_rule(placement)

    def values_with(self, placement: Placement) -> list[int | None]:
        values = self.values.copy()
        values[placement.variable] = placement.value
        return values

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

    def apply(self, placement: Placement) -> None:
        self.values[placement.variable] = placement.value

    def undo(self, placement: Placement) -> None:
        self.values[placement.variable] = None

    def goal(self) -> bool:
        if is_solved := len(self.path) == len(self.free):
            self.repeats.add(self.values)
        return is_solved

    def label(self, placement: Placement) -> str:
        given = "the given " if placement.variable in self.fixed else ""
        return given + label(self.instance, *placement)

    def look(self, placement: Placement) -> Look:
        objection = self.objection(placement)
        return look_of(self.instance, placement, objection.rival if objection else None)


class PairwiseRules(Rules):
    instance: Pairwise

    def __init__(self, instance: Pairwise) -> None:
        super().__init__(instance, [instance.values] * instance.variable_count, instance.fixed)
        self.givens = [Placement(*given) for given in instance.fixed.items()]

    def broken_rule(self, placement: Placement) -> Objection | None:
        if ban := self.instance.ban(*placement):  # It holds whatever else is placed.
            return Objection(ban)
        for other in *self.givens, *self.path:
            if shared := self.instance.conflict(*placement, *other):
                return Objection(f"same {shared} as {self.label(other)}", other)
        return None


class StatedRules(Rules):
    """The search by the constraints that `build` states. A variable with one value is given."""

    def __init__(self, instance: Instance) -> None:
        domains = instance.stated.domains
        fixed = {variable: values[0] for variable, values in enumerate(domains) if len(values) == 1}
        super().__init__(instance, domains, fixed)
        self.constraints = instance.stated.constraints_by_variable()

    def clash(self) -> str | None:
        broken = (one for one in self.instance.stated.constraints if one.broken(self.values))
        return super().clash() or next((f"nothing can meet {one}" for one in broken), None)

    def broken_rule(self, placement: Placement) -> Objection | None:
        values = self.values_with(placement)
        broken = (one for one in self.constraints[placement.variable] if one.broken(values))
        if not (constraint := next(broken, None)):
            return None
        rivals = list(_needed(constraint, values, placement.variable))
        named = listed(list(map(self.label, rivals)))
        reason = f"breaks {constraint.kind}" + (f" with {named}" if named else "")
        is_users = isinstance(self.instance, Remodelled) or plugins_of(type(self.instance))
        reason += f" ({place(*constraint.source)})" if is_users else ""
        return Objection(reason, rivals[0] if len(rivals) == 1 else None)


def _needed(constraint: Constraint, values: list[int | None], last: int) -> Iterator[Placement]:
    """Yield the placements that a constraint needs to stay broken, and clear the others."""
    for variable in sorted(set(constraint.variables) - {last}):
        if (value := values[variable]) is not None:
            values[variable] = None
            if not constraint.broken(values):
                values[variable] = value
                yield Placement(variable, value)


def blank_trace(instance: Instance) -> Trace:
    trace = Trace(title(instance, with_id=False), "placements")
    if not isinstance(instance, Board):
        trace.picture = picture_of(instance).html
    elif instance.n <= LARGEST_DRAWN:
        trace.drawing = drawing_of(instance)
    return trace


def needs_no_search(instance: Instance, reason: str) -> Verdict:
    return Verdict("Unsolvable", f"No search is needed: {reason}.")


def trace_instance(instance: Instance, counting: bool, max_steps: int) -> Trace:
    """Trace an instance up to its first solution, or when counting, through the whole tree."""
    rules = PairwiseRules(instance) if isinstance(instance, Pairwise) else StatedRules(instance)
    return trace_rules(rules, counting, max_steps)


def trace_rules(rules: Rules, counting: bool, max_steps: int) -> Trace:
    instance = rules.instance
    recorder = Recorder(blank_trace(instance), rules.look, max_steps)

    def run(search: Search[Placement]) -> Verdict:
        if clash := rules.clash():
            return needs_no_search(instance, clash)
        return recorder.walk(search, "count" if counting else "first", instance.dead_end)

    return recorder.fill(rules, run)
