"""A solver that is slow on boards with a queen at [0, 1]."""

import time
from itertools import permutations

from queenslab import Answer, Option, Solver, Status


class Uneven(Solver):
    options = (Option("delay", 600.0),)
    problems = ("queens",)

    def solve(self, task):
        board = task.instance
        if (0, 1) in board.queens:
            time.sleep(self.settings["delay"])
        found = [list(x) for x in permutations(range(board.n)) if not board.fault(x)]
        return Answer(Status.SOLVABLE, found[0], len(found)) if found else Answer(Status.UNSOLVABLE)
