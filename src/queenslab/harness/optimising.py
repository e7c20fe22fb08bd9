"""A run that optimises. A solver that cannot do so itself is asked again with a tighter bound."""

import time
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from queenslab.core.descent import Descent
from queenslab.core.solver import Answer, Solver, Status
from queenslab.errors import DeclinedError
from queenslab.harness.measure import Effort, attempt
from queenslab.harness.task import InnerTask, SupervisedTask

if TYPE_CHECKING:
    from queenslab.core.model import Stated


def attempt_optimum(solver: Solver, task: SupervisedTask) -> tuple[Any, Any, float]:
    """As `measure.attempt`. By its end, the task has been told of the best solution."""
    task.takes_bounds = solver.complete
    if not solver.optimises:
        return _driven(solver, task, Effort())
    answer, build_seconds, seconds = attempt(solver, task)
    if task.wants_driving and not task.needs and task.false_solution is None:
        (effort := Effort()).checked(task.instance, answer, build_seconds, seconds)
        return _driven(solver, task, effort)
    if isinstance(answer, Answer) and not task.needs:
        if answer.solution is not None:
            task.found(answer.solution)
        if task.false_solution is not None:
            answer = replace(answer, solution=task.false_solution)
        elif answer.solution is None:
            answer = replace(answer, solution=task.best_solution)
        if not solver.complete:
            is_optimal = isinstance(answer.status, str) and answer.status == Status.OPTIMAL
            status = Status.SOLVABLE if is_optimal else answer.status
            answer = replace(answer, status=status, bound=None)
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


def _driven(solver: Solver, task: SupervisedTask, effort: Effort) -> tuple[Any, Any, float]:
    first = InnerTask(task.instance, task)
    answer, build_seconds, seconds = attempt(solver, first)
    if task.needs:
        return answer, build_seconds, seconds
    outcome = effort.checked(task.instance, answer, build_seconds, seconds)
    if outcome.status != Status.SOLVABLE:
        if task.wants_driving and not outcome.status.failed:
            answer, build_seconds = effort.added_to(answer), effort.build_seconds
        return answer, build_seconds, time.perf_counter() - task.started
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
    assert task.best is not None
    sign, descent = task.sign, Descent(task.sign * task.best)
    while True:
        bound = None if descent.floor is None else sign * descent.floor
        if descent.floor == descent.cost:
            return Answer(Status.OPTIMAL)
        is_beaten = descent.floor is not None and descent.floor > descent.cost
        if is_beaten or not task.seconds_left or task.needs:
            return Answer(Status.SOLVABLE, bound=bound)
        if bound is not None:  # The bound, too, outlives a kill.
            task.found(task.best_solution, bound)
        inner = _BoundedTask(task.instance, task)
        inner.limit = sign * descent.wanted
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
            descent.refuted()
            continue
        task.found(outcome.solution)
        if sign * task.best > descent.wanted:
            message = f"asked for an objective as good as {inner.limit:,}, it gave a worse one"
            return Answer(Status.ERROR, message=message)
        descent.improved(sign * task.best)
