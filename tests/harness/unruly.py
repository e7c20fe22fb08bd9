"""A solver that misbehaves on boards of size 5, and answers the others properly."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from itertools import permutations
from pathlib import Path

from queenslab import Answer, Option, Solver, Status

HOARD = []


def hang_in_native_code():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    ctypes.PyDLL(None).sleep(600)  # It keeps the GIL, as a SAT engine does.


def start_a_daemon():
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            time.sleep(600)
        os._exit(0)


def flood():
    for _ in range(100):
        print("x" * 100_000)
        os.write(2, b"y" * 100_000)


def eat_memory():
    while len(HOARD) < 100:
        HOARD.append(b"x" * 10_000_000)
    time.sleep(600)


def eat_memory_in_a_child():
    subprocess.run([sys.executable, "-c", "import time; x = b'x' * 300_000_000; time.sleep(600)"])


def last_words():
    print("about to fall", file=sys.stderr, flush=True)


def fail(error):
    raise error


TRICKS = {
    "none": lambda: None,
    "hang": hang_in_native_code,
    "daemon": start_a_daemon,
    "fork": os.fork,
    "segfault": lambda: ctypes.string_at(0),
    "abort": os.abort,
    "exit": lambda: os._exit(0),
    "sys-exit": lambda: sys.exit(0),
    "raise": lambda: fail(ValueError("bad luck")),
    "memory-error": lambda: fail(MemoryError()),
    "flood": flood,
    "words": last_words,
    "eat": eat_memory,
    "eat-in-child": eat_memory_in_a_child,
    "spike": lambda: len(b"x" * 130_000_000),
    "thread": lambda: threading.Thread(target=time.sleep, args=[600]).start(),
    "read": lambda: sys.stdin.read(),
    "fill": lambda: Path("full").touch(),
    "write-to-full": lambda: Path("/dev/full").write_text("x"),
    "need-licence": lambda: Path("licence").read_text(),
    "dawdle": lambda: time.sleep(0.6),
}


class Unruly(Solver):
    options = (Option("does", "none"), Option("says", ""), Option("pause", 0.0))
    options += (Option("clock", ""), Option("reading", ""))
    problems = ("queens",)

    def solve(self, task):
        time.sleep(self.settings["pause"])
        if clock := self.settings["clock"]:
            setattr(task, clock, float(self.settings["reading"]))
        if task.instance.n == 5:
            for trick in self.settings["does"].split("+"):
                TRICKS[trick]()
            if says := self.settings["says"]:
                return SAYINGS[says](task)
        boards = map(list, permutations(range(task.instance.n)))
        found = [columns for columns in boards if not task.instance.fault(columns)]
        status = Status.SOLVABLE if found else Status.UNSOLVABLE
        solution = found[task.seed % len(found)] if found else None
        return Answer(status, solution, len(found), branches=len(found) + task.seed)


SAYINGS = {
    "nothing": lambda task: None,
    "nonsense": lambda task: Answer("perhaps"),
    "no": lambda task: Answer(Status.UNSOLVABLE),
    "proved": lambda task: Answer(Status.UNSOLVABLE, proved=True),
    "yes": lambda task: Answer(Status.SOLVABLE),
    "diagonal": lambda task: Answer(Status.SOLVABLE, list(range(5))),
    "object": lambda task: Answer(Status.SOLVABLE, object()),
    "bad-counter": lambda task: Answer(Status.UNKNOWN, branches="many"),
    "huge-count": lambda task: Answer(Status.SOLVABLE, count=10**30),
    "timeout": lambda task: Answer(Status.TIMEOUT, count=3, branches=77, backtracks=70),
}
