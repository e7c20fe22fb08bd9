"""A solver that optimises by going through all lists of values, with a choice of bad habits."""

import os
import signal
import time
from itertools import product

from queenslab import KINDS, Answer, Option, Solver, Status


class Optimiser(Solver):
    options = (Option("does", "right"),)
    kinds = KINDS
    optimises = True

    def __init__(self, settings):
        super().__init__(settings)
        self.complete = settings["does"] != "wanders"
        self.optimises = settings["does"] != "denies"
        self.asked = 0

    def solve(self, task):
        does, instance = self.settings["does"], task.instance
        if does == "denies":  # It creeps until it is asked for much, denies that, and then has it.
            task.stated.domains()
            self.asked += 1
            value = 0 if self.asked < 12 else 900
            if self.asked == 12:
                return Answer(Status.UNSOLVABLE)
            return Answer(Status.SOLVABLE, [max(value, getattr(task, "limit", 0))])
        found = [x for x in map(list, product(*instance.stated.domains)) if not instance.fault(x)]
        if not task.optimising or not found:
            status = Status.SOLVABLE if found else Status.UNSOLVABLE
            return Answer(status, (found or [None])[0], len(found) if task.counting else None)
        by_value = {task.sign * instance.objective_of(one): one for one in found}
        best, *worse = (by_value[cost] for cost in sorted(by_value))
        second = (worse or [best])[0]
        if does == "second-best":
            return Answer(Status.OPTIMAL, second)
        if does == "false-bound":
            return Answer(Status.TIMEOUT, bound=instance.objective_of(second))
        for solution in reversed(worse):
            task.found(solution, bound=instance.objective_of(best) - task.sign * 2.5)
        if does == "wanders":
            return Answer(Status.OPTIMAL, second, bound=instance.objective_of(second))
        if does in ("tightens", "overshoots"):
            task.found(second, instance.objective_of(best if does == "tightens" else second))
            task.found(second, instance.objective_of(best) - task.sign * 9)
        if does == "tightens":
            os.abort()
        if does == "hangs":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(task.seconds_left + 600 if task.seconds_left < 30 else 0)
        if does == "waits" and task.seconds_left < 30:
            task.found(best)
        if does == "waits":
            time.sleep(600)
        if does == "crashes":
            os.abort()
        if does == "invents":
            task.found([99] * len(best))
        task.found(best)
        return Answer(Status.OPTIMAL, second if does == "forgets" else best)
