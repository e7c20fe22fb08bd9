"""A solver that warms up late, reports its progress or gives a certificate, as it is told."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import wraps

from queenslab import Answer, Option, Solver, Status
from queenslab.core.certificate import Certificate

KEPT = []


def load(say):
    say("loading")
    KEPT.append(b"x" * 40_000_000)
    time.sleep(0.6)


def note(say):
    KEPT.append(None)


def fail(say):
    raise ImportError("no such library")


def swallow(task):
    with suppress(BaseException):
        task.warm_up(note)


def in_a_thread(task):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(task.warm_up, note).result()


def spike_around(task):
    len(b"x" * 60_000_000)
    task.warm_up(note)


def creep(task, reports):
    while task.seconds_left > 0:
        if reports:
            task.report((time.perf_counter() - task.started) / 100)
        time.sleep(0.001)


TRICKS = {
    "none": lambda task: None,
    "load": lambda task: task.warm_up(load),
    "note": lambda task: task.warm_up(note),
    "swallow": swallow,
    "thread": in_a_thread,
    "spike": spike_around,
    "hang": lambda task: time.sleep(600),
    "fail": lambda task: task.warm_up(fail),
    "lambda": lambda task: task.warm_up(lambda say: None),
    "disguised": lambda task: task.warm_up(wraps(note)(lambda say: None)),
    "report": lambda task: creep(task, True),
    "silence": lambda task: creep(task, False),
}

# On a board of 2 with column 1 blocked, both rows need column 0, which takes one queen.
ROWS_NEED_ONE_COLUMN = [0, 1, 2, 4], [0, 1, 0, 1], [0, 0, 0, 0]
CERTIFICATES = {
    "none": None,
    "good": Certificate([1, 1, -1], *ROWS_NEED_ONE_COLUMN),
    "corrupt": Certificate([2, 1, -1], *ROWS_NEED_ONE_COLUMN),
    "text": "trust me",
}


class Latecomer(Solver):
    options = (Option("does", "none"), Option("gives", "none"))
    problems = ("queens",)

    def solve(self, task):
        for trick in self.settings["does"].split("+"):
            TRICKS[trick](task)
        certificate = CERTIFICATES[self.settings["gives"]]
        return Answer(Status.UNSOLVABLE, branches=len(KEPT), certificate=certificate)
