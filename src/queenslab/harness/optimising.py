"""A run that optimises. A solver that cannot do so itself is asked again with a tighter bound."""

import time
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from queenslab.core.solver import Answer, Solver, Status
from queenslab.errors import DeclinedError
from queenslab.harness.measure import Effort, attempt
from queenslab.harness.task import InnerTask, SupervisedTask

if TYPE_CHECKING:
    from queenslab.core.model import Stated

PATIENCE = 8
"""After so many improvements in a row that gain no more than was asked, it asks for twice that."""


def attempt_optimum(solver: Solver, task: SupervisedTask) -> tuple[Any, Any, float]:
    """As `measure.attempt`. By its end, the task has been told of the best solution."""
    if not solver.optimises:
        return _driven(solver, task)
    answer, build_seconds, seconds = attempt(solver, task)
    if isinstance(answer, Answer) and not task.needs:
        if answer.solution is not None:
            task.found(answer.solution)
        if task.false_solution is not None:
            answer = replace(answer, solution=task.false_solution)
        elif answer.solution is None:
            answer = replace(answer, solution=task.best_solution)
    return answer, build_seconds, seconds


class _BoundedTask(InnerTask):
    """Its model also demands an objective that is as good as `limit`."""

    limit: int

    def _fold(self) -> "Stated":
        from queenslab.core.folding import folded

        stated = copy(self.instance.stated)
        assert stated.objective
        stated.constraints = [*stated.constraints, stated.objective.as_good_as(self.limit)]
        return folded(stated)


def _driven(solver: Solver, task: SupervisedTask) -> tuple[Any, Any, float]:
    effort, first = Effort(), InnerTask(task.instance, task)
    answer, build_seconds, seconds = attempt(solver, first)
    if task.needs:
        return answer, build_seconds, seconds
    outcome = effort.checked(task.instance, answer, build_seconds, seconds)
    if outcome.status != Status.SOLVABLE:
        return answer, build_seconds, seconds
    task.found(outcome.solution)
    if not solver.complete:
        ending = Answer(Status.SOLVABLE, message="it is incomplete, and gives one solution")
    elif not first.used_model:
        ending = Answer(Status.SOLVABLE, message=_READS_INSTANCE)
    else:
        del first  # It holds the model.
        ending = _descended(solver, task, effort)
    solution = task.best_solution if ending.solution is None else ending.solution
    whole = effort.added_to(replace(ending, solution=solution))
    return whole, effort.build_seconds, time.perf_counter() - task.started


_READS_INSTANCE = "it does not work from the model, so it cannot be asked for a better solution"


def _descended(solver: Solver, task: SupervisedTask, effort: Effort) -> Answer:
    """Ask for better solutions until there is none. A cost is an objective times the sign."""
    sign, floor, step, streak = task.sign, None, 1, 0
    while True:
        assert task.best is not None
        cost, bound = sign * task.best, None if floor is None else sign * floor
        if floor == cost:
            return Answer(Status.OPTIMAL)
        if not task.seconds_left or task.needs:
            return Answer(Status.SOLVABLE, bound=bound)
        wanted = cost - step if floor is None else max(cost - step, (floor + cost - 1) // 2)
        inner = _BoundedTask(task.instance, task)
        inner.limit = sign * wanted
        try:
            answer, *times = attempt(solver, inner)
        except DeclinedError as error:
            return Answer(Status.SOLVABLE, bound=bound, message=f"under a bound, {error}")
        if isinstance(answer, Answer):  # It would be about the bounded model.
            answer = replace(answer, certificate=None)
        outcome = effort.checked(task.instance, answer, *times)
        if outcome.status == Status.WRONG:
            return Answer(Status.SOLVABLE, answer.solution)
        if not outcome.status.decided:
            return Answer(outcome.status, bound=bound, message=outcome.message)
        if not inner.used_model:
            return Answer(Status.SOLVABLE, bound=bound, message=_READS_INSTANCE)
        if outcome.status == Status.UNSOLVABLE:
            floor, step = wanted + 1, max(1, step // 2)
            continue
        task.found(outcome.solution, bound)
        if sign * task.best > wanted:
            message = f"asked for an objective as good as {inner.limit:,}, it gave a worse one"
            return Answer(Status.ERROR, message=message)
        streak = streak + 1 if cost - sign * task.best < 2 * step else 0
        step *= 2 if streak >= PATIENCE else 1
