"""The steps that the adapters share, above all from a stream of solutions to an answer."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from queenslab import Answer, DeclinedError, InputError, Status, Task
from queenslab.core.constraints import Linear
from queenslab.core.model import Integers, Model
from queenslab.terminal import amount


class SolverError(Exception):
    """A failure whose text says all: the run is an `error` with that message."""


class GaveUpError(Exception):
    """The solver stopped with no verdict, and not for lack of time."""


def tally(task: Task, found: Iterable[Iterable[int]]) -> Answer:
    """Take the first solution, or count or list them. Each is the model's values, in order.

    The stream raises TimeoutError at the limit. The caller adds its counters to the answer.
    """
    first, count = None, 0
    try:
        for values in found:
            count += 1
            if first is None or task.keep:
                solution = task.solution(values)
                first = first or solution
                if not (task.keep(solution) if task.keep else task.counting):
                    break
    except TimeoutError:
        so_far = f"it had counted {amount(count, 'solution')}" if count and task.counting else None
        return Answer(Status.TIMEOUT, message=so_far)
    except GaveUpError as error:
        return Answer(Status.UNKNOWN, message=str(error))
    except SolverError as error:
        return Answer(Status.ERROR, message=str(error))
    status = Status.SOLVABLE if count else Status.UNSOLVABLE
    return Answer(status, first, count if task.counting else None)


def check_time(task: Task) -> None:
    if not task.seconds_left:
        raise TimeoutError


def seeded_order(task: Task, size: int) -> Integers:
    """0 to size − 1, shuffled by any seed but 0. A library's own seed often changes nothing."""
    return np.random.default_rng(task.seed).permutation(size) if task.seed else np.arange(size)


def require_within(model: Model, largest: int) -> None:
    """For a library with narrow integers, which would overflow in silence."""
    reach = [int(np.abs(model.values).max(initial=0) + np.abs(model.offsets).max(initial=0))]
    for one in model.others:
        if isinstance(one, Linear):
            reach += [sum(max(map(abs, span)) for span in one.spans), *map(abs, one.coefficients)]
    if max(reach) > largest:
        raise DeclinedError(
            f"it takes values and sums up to {largest:,}, and the model reaches {max(reach):,}. "
            "The solver cpsat takes it"
        )


@contextmanager
def extra(package: str) -> Iterator[None]:
    """Around the import of a library that may not be installed."""
    try:
        yield
    except ModuleNotFoundError:
        raise InputError(
            f'it needs the extra `solvers`: pip install ".[solvers]", or pip install {package}'
        ) from None
