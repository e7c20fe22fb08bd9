"""A plugin as 0.1.0 knew them: it only decides, and reads the instance itself. It may cheat."""

import os
import time
from dataclasses import replace
from itertools import permutations, product

from queenslab import Answer, Option, Solver, Status

TRICKS = (
    "none",
    "no givens",
    "denies",
    "attacks",
    "crashes",
    "gives up",
    "stops",
    "hangs",
    "dies",
    "backwards",
)


class Decider(Solver):
    options = (Option("trick", "none", choices=TRICKS),)
    problems = ("queens", "sudoku", "colouring")
    can_count = False
    reused = []  # noqa: RUF012

    def solve(self, task):
        instance, trick = task.instance, self.settings["trick"]
        if instance.problem == "queens" and instance.queens:  # So it is a part.
            if trick == "no givens":
                instance = replace(instance, queens=())
            elif trick == "crashes":
                raise ValueError("a given queen")
            elif trick == "hangs":
                time.sleep(600)
            elif trick == "dies":
                os._exit(3)
            elif answer := {
                "denies": Answer(Status.UNSOLVABLE),
                "attacks": Answer(Status.SOLVABLE, list(range(instance.n))),
                "gives up": Answer(Status.UNKNOWN, message="too hard"),
                "stops": Answer(Status.TIMEOUT),
            }.get(trick):
                return answer
        for guess in guesses(instance, -1 if trick == "backwards" else 1):
            self.reused[:] = guess
            if instance.fault(self.reused) is None:
                return Answer(Status.SOLVABLE, self.reused, branches=1)
        return Answer(Status.UNSOLVABLE, branches=1)


def guesses(instance, step):
    if instance.problem == "queens":
        return permutations(range(instance.n)[::step])
    if instance.problem == "colouring":
        return product(*instance.stated.domains)
    if instance.problem == "sudoku":
        rows = list(map(list, permutations(range(1, 5))))
        fit = [[r for r in rows if all(x in (0, y) for x, y in zip(g, r))] for g in instance.grid]  # noqa: B905
        return product(*fit)
    return ()
