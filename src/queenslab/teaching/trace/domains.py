"""Tracing a solver that keeps domains, so as to show how each placement narrows them."""

from collections.abc import Sequence
from typing import Any

from queenslab.core.instance import Instance
from queenslab.core.solver import Task
from queenslab.errors import InputError
from queenslab.plugins.solvers import load_solver
from queenslab.problems.board import Board
from queenslab.search import LimitReached, Search, Step
from queenslab.teaching.trace.recording import MOST_SECONDS, Domain, Look, Lost, Recorder, Trace
from queenslab.teaching.trace.subjects import MOST_RIVALS_NAMED, blank_trace, label

MOST_VALUES = 10_000


def trace_solver(instance: Instance, spec: str, counting: bool, max_steps: int) -> Trace:
    solver, info = load_solver(spec)
    if info.name != "classic":
        raise InputError(
            f"-s {info.label}: only classic can be traced, as in -s classic:inference=forward. "
            "Without -s, the trace is textbook's search"
        )
    trace, task = blank_trace(instance), Task(instance, time_limit=MOST_SECONDS)
    trace.title += f", by {info.label}"
    if clash := instance.clash():
        trace.outcome = f"Unsolvable without a search: {clash}."
        return trace
    if (size := len(task.stated.values)) > MOST_VALUES:
        raise InputError(f"the domains hold {size:,} values; a trace shows up to {MOST_VALUES:,}")
    tree = solver.tree(task)  # type: ignore[attr-defined]
    recorder = _DomainRecorder(trace, task, tree, max_steps)

    def run(search: Search[Any]) -> str:
        try:
            tree.infer_at_root()
            trace.nodes[0] = trace.nodes[0]._replace(look=recorder.narrowed(Look("start")))
            if tree.emptied is not None:
                name = instance.variable_name(recorder.variables[tree.emptied])
                return f"Unsolvable without a search: no value is left for {name}."
            solvable = search.count() > 0 if counting else search.first() is not None
        except TimeoutError:
            raise LimitReached(f"stopped after {MOST_SECONDS} seconds") from None
        return f"{'Solvable' if solvable else 'Unsolvable'}, after {tree.checks:,} checks."

    return recorder.record(tree, run)


class _DomainRecorder(Recorder[tuple[int, int]]):
    """`tree` is classic's, whose variables are the model's: the instance's less its givens."""

    def __init__(self, trace: Trace, task: Task, tree: Any, max_steps: int) -> None:
        super().__init__(trace, self._look, max_steps)
        self.instance, self.tree = task.instance, tree
        self.variables: Sequence[int] = task.stated.variables.tolist()
        trace.domains = list(map(self._domain, self.variables, tree.domains))

    def _domain(self, variable: int, values: list[int]) -> Domain:
        board, name = self.instance, self.instance.variable_name(variable)
        if not (isinstance(board, Board) and self.trace.board):
            return Domain(name, values)
        return Domain(
            name, values, [(*board.square_of(variable, x), board.symbol(x)) for x in values]
        )

    def __call__(self, step: Step[tuple[int, int]]) -> None:
        reason = step.reason
        if step.kind == "prune" and step.candidate:
            rivals = self._rivals(step.candidate)
            named = ", ".join(label(self.instance, *one) for one in rivals[:MOST_RIVALS_NAMED])
            more = len(rivals) - MOST_RIVALS_NAMED
            reason = f"conflicts with {named}" if rivals else "breaks a constraint"
            reason += f" and {more:,} more" if more > 0 else ""
        node = self.path[-1]
        super().__call__(Step(step.kind, step.candidate, reason))
        if step.kind == "backtrack" and step.candidate and self.tree.jumps_over(step.candidate[0]):
            self.trace.jumped.add(node)

    def _rivals(self, placement: tuple[int, int]) -> list[tuple[int, int]]:
        others = sorted(self.tree.culprits - {placement[0]})
        return [(self.variables[other], self.tree.values[other]) for other in others]

    def _look(self, placement: tuple[int, int]) -> Look:
        own, board = (self.variables[placement[0]], placement[1]), self.instance
        look = Look(label(board, *own), placement=placement)
        if isinstance(board, Board):
            look = look._replace(square=board.square_of(*own), symbol=board.symbol(own[1]))
        if self.tree.values[placement[0]] is not None:
            return self.narrowed(look)
        if isinstance(board, Board) and len(rivals := self._rivals(placement)) == 1:
            return look._replace(rival=board.square_of(*rivals[0]))
        return look

    def narrowed(self, look: Look) -> Look:
        """With what the latest inference has done."""
        before = {variable: domain for variable, domain, _ in reversed(self.tree.trail[-1])}
        lost = [
            Lost(variable, sorted(set(domain).difference(self.tree.domains[variable])))
            for variable, domain in sorted(before.items())
        ]
        return look._replace(lost=lost or None, emptied=self.tree.emptied)
