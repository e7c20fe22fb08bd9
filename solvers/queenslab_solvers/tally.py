"""The step that the adapters share: from a stream of solutions to an answer."""

from collections.abc import Iterable

from queenslab import Answer, Status, Task


class SolverError(Exception):
    """A failure whose text says all: the run is an `error` with that message."""


class GaveUpError(Exception):
    """The solver stopped with no verdict, and not for lack of time."""


def tally(task: Task, found: Iterable[Iterable[int]]) -> Answer:
    """Take the first solution, or count them all. Each is the model's values, in order.

    The stream raises TimeoutError at the limit. The caller adds its counters to the answer.
    """
    first, count = None, 0
    try:
        for values in found:
            first, count = first or task.solution(values), count + 1
            if not task.counting:
                break
    except TimeoutError:
        return Answer(Status.TIMEOUT)
    except GaveUpError as error:
        return Answer(Status.UNKNOWN, message=str(error))
    except SolverError as error:
        return Answer(Status.ERROR, message=str(error))
    status = Status.SOLVABLE if count else Status.UNSOLVABLE
    return Answer(status, first, count if task.counting else None)


def check_time(task: Task) -> None:
    if not task.seconds_left:
        raise TimeoutError
