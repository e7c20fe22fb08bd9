"""A solver that is slow on boards with a queen at [0, 1]."""

import time

from queenslab import Option
from queenslab_solvers import textbook


class Uneven(textbook.Textbook):
    options = (Option("delay", 600.0),)

    def solve(self, task):
        if (0, 1) in task.instance.queens:
            time.sleep(self.settings["delay"])
        return super().solve(task)
