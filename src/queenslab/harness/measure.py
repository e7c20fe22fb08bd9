"""One run inside a worker: time the solver, then check what it says."""

import os
import time
import traceback
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, cast

from queenslab.core.certificate import certificate_fault
from queenslab.core.instance import Instance, fault_in
from queenslab.core.run import MEGABYTE, Conditions, Outcome
from queenslab.core.solver import Answer, Mode, Solver, Status, Task, require_rules
from queenslab.disk import is_full
from queenslab.errors import DeclinedError, PluginError, brief, call_plugin
from queenslab.limits import LARGEST_NUMBER
from queenslab.plugins.building import require_own_model

MOST_COUNTERS = 100
LONGEST_MESSAGE = 2000
_CLAIMS = {status.value: status for status in Status if status != Status.WRONG}


class BadAnswerError(Exception):
    """An answer that breaks the plugin contract."""


def attempt(solver: Solver, task: Task) -> tuple[Any, Any, float]:
    """Whatever the solver returns, the seconds that it says it encoded, and the seconds in all.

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
    conditions: Conditions,
    build_seconds: Any,
    seconds: float,
    cpu_seconds: float,
    grown_bytes: int,
    peak_bytes: int | None,
    checks_proofs: bool,
) -> Outcome:
    """Check the answer, and hold it to the limits. `checks_proofs` lets `answer.proved` count."""
    measured = isinstance(build_seconds, float | Real) and 0 <= float(build_seconds) <= seconds
    try:
        branches, backtracks = _effort(answer)
        counters = _counters(answer.counters)
        status, solution, count, message = _checked(answer, instance, conditions.mode)
        certified = status == Status.UNSOLVABLE and _is_certified(answer, instance)
        if not measured and not status.failed:
            raise BadAnswerError(
                f"task.build_seconds is {brief(build_seconds)}, which is not a part of the run's "
                "time; call task.start_search() to set it"
            )
    except BadAnswerError as error:
        branches = backtracks = counters = solution = count = None
        status, message = Status.ERROR, str(error)
    if not status.failed:
        if conditions.memory_limit and grown_bytes > conditions.memory_limit * MEGABYTE:
            status, solution, count = Status.MEMOUT, None, None
        elif conditions.time_limit and seconds > conditions.time_limit:
            status, solution, count = Status.TIMEOUT, None, None
    if message is not None:
        message = str(message)[:LONGEST_MESSAGE].encode(errors="replace").decode()
    proved = status == Status.UNSOLVABLE and (
        certified or (checks_proofs and answer.proved is True)
    )
    build = float(build_seconds) if measured else None
    times = build, None if build is None else seconds - build, seconds, cpu_seconds
    last = proved, counters, peak_bytes and peak_bytes / MEGABYTE
    return Outcome(status, solution, count, message, branches, backtracks, *times, *last)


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


def _effort(answer: object) -> tuple[int | None, int | None]:
    if not isinstance(answer, Answer):
        raise BadAnswerError(f"solve returned {brief(answer)}, not a queenslab.Answer")
    return _counter("branches", answer.branches), _counter("backtracks", answer.backtracks)


def _counter(name: str, value: object, largest: int = LARGEST_NUMBER) -> int | None:
    if value is None:
        return None
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not whole or not 0 <= (number := int(value)) <= largest:  # type: ignore[call-overload]
        raise BadAnswerError(f"{name} is not a whole number from 0, or is absurdly large")
    return int(number)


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


def _checked(answer: Answer, instance: Instance, mode: Mode) -> tuple[Status, Any, int | None, Any]:
    """The status, solution, count and message that the answer has earned."""
    status = _CLAIMS.get(answer.status) if isinstance(answer.status, str) else None
    if status is None:
        raise BadAnswerError(f"status {brief(answer.status)} is not one of {', '.join(_CLAIMS)}")
    solution = _plain(answer.solution)
    if solution is not None and (fault := fault_in(instance, solution)):
        if type(instance).fault is not Instance.fault:
            require_own_model(instance)
        return Status.WRONG, solution if _is_numbers(solution) else None, None, fault
    if not status.decided:
        return status, None, None, answer.message
    count = _counter("count", answer.count, _LARGEST_COUNT) if mode == Mode.COUNT else None
    if status == Status.UNSOLVABLE:
        if count or solution is not None:
            raise BadAnswerError("the answer says unsolvable, yet it has solutions")
        return (
            status,
            None,
            0 if mode == Mode.COUNT else None,
            call_plugin(instance.clash) or answer.message,
        )
    if mode == Mode.COUNT and not count:
        hint = "; a solver that cannot count sets can_count = False" if count is None else ""
        raise BadAnswerError(f"the answer says solvable, yet its count is {count}{hint}")
    if solution is None and mode == Mode.SOLVE:
        raise BadAnswerError("the answer says solvable, yet it has no solution to check")
    if solution is None and (clash := call_plugin(instance.clash)):
        return Status.WRONG, None, None, f"it counted solutions, but {clash}"
    return status, solution, count, answer.message


_LARGEST_COUNT = 10**1000


def _plain(value: Any, depth: int = 2) -> Any:
    """Tuples, arrays and NumPy integers as lists and Python integers."""
    if type(value) is list and set(map(type, value)) == {int}:
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if depth and isinstance(value, list | tuple):
        return [_plain(item, depth - 1) for item in value]
    return value


def _is_numbers(value: object, depth: int = 2) -> bool:
    if isinstance(value, list) and depth:
        return all(_is_numbers(item, depth - 1) for item in value)
    return type(value) is int and abs(value) <= LARGEST_NUMBER
