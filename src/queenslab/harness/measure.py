"""One run inside a worker: time the solver, then check what it says."""

import os
import time
import traceback
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple, cast

from queenslab.core.certificate import certificate_fault
from queenslab.core.fields import plain
from queenslab.core.instance import Instance
from queenslab.core.run import MEGABYTE, Conditions, Outcome
from queenslab.core.solver import Answer, Solver, Status, Task, require_rules
from queenslab.disk import is_full
from queenslab.errors import DeclinedError, PluginError, brief
from queenslab.limits import LARGEST_NUMBER
from queenslab.plugins.building import require_own_model
from queenslab.questions import DECIDE, Question
from queenslab.questions.question import BadAnswerError, Fields, counter

MOST_COUNTERS = 100
LONGEST_MESSAGE = 2000
_CLAIMS = {status.value: status for status in Status if status != Status.WRONG}


class Cost(NamedTuple):
    """What the harness measured of a run. `build_seconds` is the solver's word, yet unchecked."""

    build_seconds: Any
    seconds: float
    cpu_seconds: float = 0.0
    grown_bytes: int = 0
    peak_bytes: int | None = None


def attempt(solver: Solver, task: Task) -> tuple[Any, Any, float]:
    """Run the solver. Returns its answer, the seconds that it says it encoded, and those in all.

    A full disk, a problem's mistake and an instance that it declines are no faults of the solver,
    so those errors are passed on.
    """
    process = os.getpid()
    started = task.started  # The solver can change the task, but not this.
    try:
        answer = solver.solve(task)
    except MemoryError:
        answer = Answer(Status.MEMOUT, message="the solver ran out of memory")
    except BaseException as error:
        passed_on = is_full(error) or isinstance(error, DeclinedError | PluginError)
        if passed_on and os.getpid() == process:
            raise
        answer = Answer(Status.ERROR, message=_describe(error))
    seconds = time.perf_counter() - started
    if os.getpid() != process:
        os._exit(0)  # A copy that the solver forked must not answer as well.
    if not task.used_model and not getattr(task, "needs", None):
        require_rules(task.instance, solver.extra_rules)
        require_own_model(task.instance)
    return answer, getattr(task, "build_seconds", None), seconds


def assess(
    answer: Any,
    instance: Instance,
    question: Question,
    conditions: Conditions,
    cost: Cost,
    checks_proofs: bool = False,
) -> Outcome:
    """Check the answer, and hold it to the limits. `checks_proofs` lets `answer.proved` count."""
    build, seconds = cost.build_seconds, cost.seconds
    measured = isinstance(build, (float, Real)) and 0 <= float(build) <= seconds
    try:
        spent = _effort(answer)
        earned = _checked(answer, instance, question)
        status = earned["status"]
        if status == Status.UNSOLVABLE:
            is_believed = checks_proofs and answer.proved is True
            earned["proved"] = _is_certified(answer, instance) or is_believed
        if not measured and not status.failed:
            raise BadAnswerError(
                f"task.build_seconds is {brief(build)}, which is not a part of the run's "
                "time; call task.start_search() to set it"
            )
    except BadAnswerError as error:
        spent, earned = {}, {"status": Status.ERROR, "message": str(error)}
    if (message := earned.pop("message", None)) is not None:
        message = str(message)[:LONGEST_MESSAGE].encode(errors="replace").decode()
    if not earned["status"].failed:
        if conditions.memory_limit and cost.grown_bytes > conditions.memory_limit * MEGABYTE:
            earned = question.stopped(earned, Status.MEMOUT)
        elif conditions.time_limit and seconds > conditions.time_limit:
            earned = question.stopped(earned, Status.TIMEOUT)
    if measured:
        spent |= {"build_seconds": float(build), "solve_seconds": seconds - float(build)}
    spent |= {"seconds": seconds, "cpu_seconds": cost.cpu_seconds, "message": message}
    spent["peak_megabytes"] = cost.peak_bytes and cost.peak_bytes / MEGABYTE
    return Outcome.of(earned | spent)


class Effort:
    """The figures of several answers that make up one run, added up."""

    def __init__(self) -> None:
        self._spent: dict[str, int] = {}
        self._counters: Counter[str] = Counter()
        self.build_seconds = 0.0

    def checked(self, asked: Instance, answer: Any, build: Any, seconds: float) -> Outcome:
        """Check a verdict, and add its figures."""
        outcome = assess(answer, asked, DECIDE, Conditions(), Cost(build, seconds))
        for name in "branches", "backtracks":
            if (spent := getattr(outcome, name)) is not None:
                self._spent[name] = self._spent.get(name, 0) + spent
        self.build_seconds += outcome.build_seconds or 0
        self._counters.update(outcome.counters or {})
        return outcome

    def added_to(self, answer: Answer) -> Answer:
        branches, backtracks = map(self._spent.get, ["branches", "backtracks"])
        return replace(answer, branches=branches, backtracks=backtracks, counters=self._counters)


def _is_certified(answer: Answer, instance: Instance) -> bool:
    if answer.certificate is None:
        return False
    try:
        fault = certificate_fault(instance, answer.certificate)
    except DeclinedError:  # It is too large to check, so the answer is a bare claim.
        return False
    if fault:
        raise BadAnswerError(f"the answer says unsolvable, but its certificate fails: {fault}")
    return True


def _describe(error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({os.path.basename(place.filename)}:{place.lineno})"


def _effort(answer: object) -> dict[str, Any]:
    if not isinstance(answer, Answer):
        raise BadAnswerError(f"solve returned {brief(answer)}, not a queenslab.Answer")
    return {
        "branches": counter("branches", answer.branches),
        "backtracks": counter("backtracks", answer.backtracks),
        "counters": _counters(answer.counters),
    }


def _counters(named: object) -> dict[str, float] | None:
    if named is None:
        return None
    if not isinstance(named, Mapping) or len(named) > MOST_COUNTERS:
        raise BadAnswerError(f"counters is not a dictionary of up to {MOST_COUNTERS} numbers")
    for name, value in named.items():
        finite = isinstance(value, Real) and abs(cast(float, value)) <= LARGEST_NUMBER
        if not (isinstance(name, str) and name.isidentifier() and finite):
            raise BadAnswerError(
                f"counters: expected a word and a number, found {brief((name, value))}"
            )
    return {
        str(k): int(x) if isinstance(x, Integral) else float(x) for k, x in named.items()
    } or None


def _checked(answer: Answer, instance: Instance, question: Question) -> Fields:
    """The fields of an outcome that the answer has earned."""
    status = _CLAIMS.get(answer.status) if isinstance(answer.status, str) else None
    if status is None:
        raise BadAnswerError(f"status {brief(answer.status)} is not one of {', '.join(_CLAIMS)}")
    solution = plain(answer.solution)
    if solution is not None and (fault := instance.solution_fault(solution)):
        if type(instance).fault is not Instance.fault:
            require_own_model(instance)
        shown = solution if is_numbers(solution) else None
        return {"status": Status.WRONG, "solution": shown, "message": fault}
    return question.check(answer, status, solution, instance)


def is_numbers(value: object, depth: int = 2) -> bool:
    if isinstance(value, list) and depth:
        return all(is_numbers(item, depth - 1) for item in value)
    return type(value) is int and abs(value) <= LARGEST_NUMBER
