"""How compiled code notices the time limit and Ctrl-C: it runs in slices.

A kernel keeps its whole state in arrays, does a few milliseconds of work and returns. Between
two slices Python looks at the clock and delivers signals.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from queenslab.core.solver import Task

GoOn = Callable[[], bool]


def in_threads(task: Task, threads: int, work: Callable[[int, GoOn], None]) -> None:
    """Call `work(thread, go_on)` in each thread. It asks `go_on()` between its slices.

    The answer turns false at the time limit, after Ctrl-C, and when another thread has failed.
    """
    abandoned = threading.Event()

    def go_on() -> bool:
        return task.seconds_left > 0 and not abandoned.is_set()

    def guarded(thread: int) -> None:
        try:
            work(thread, go_on)
        except BaseException:
            abandoned.set()
            raise

    if threads == 1:
        return work(0, go_on)
    with ThreadPoolExecutor(threads - 1) as pool:
        try:
            others = [pool.submit(guarded, thread) for thread in range(1, threads)]
            work(0, go_on)
            for other in others:
                other.result()
        finally:
            abandoned.set()
