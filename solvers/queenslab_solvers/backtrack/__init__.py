"""The compiled backtracker."""

from collections.abc import Callable

import numpy as np

from queenslab.problems import Queens
from queenslab.solver import Answer, Option, Solver, Status, Task
from queenslab_solvers.backtrack import trail
from queenslab_solvers.backtrack.jit import announcing_compilation
from queenslab_solvers.backtrack.network import network_of


class Backtrack(Solver):
    """A compiled backtracker that branches on the tightest row or column."""

    options = (Option("order", "auto", "what to branch on", ("auto", "static")),)

    def warm_up(self, say: Callable[[str], None]) -> None:
        with announcing_compilation(say):
            self.solve(Task(Queens(4)))

    def solve(self, task: Task) -> Answer:
        if self.settings["order"] == "static":
            from queenslab_solvers.backtrack.static import search_static

            return search_static(task)
        network = network_of(task.model)
        task.start_search()
        branches, attempt, over = 0, 0, False
        while not over and task.seconds_left:
            state = trail.fresh_state(network, (task.seed + attempt) % 2**63)
            cutoff = 4 * network.variables * 2 ** (attempt // 2)
            while not over and task.seconds_left:
                over = trail.advance(network, state, task.counting, min(cutoff + 1, 2000))
                if not task.counting and state.counters[trail.BRANCHES] > cutoff:
                    break
            branches += int(state.counters[trail.BRANCHES])
            attempt += 1
        if not over:
            return Answer(Status.TIMEOUT, branches=branches, backtracks=branches)
        found = int(state.counters[trail.SOLUTIONS])
        return Answer(
            Status.SOLVABLE if found else Status.UNSOLVABLE,
            task.solution(task.model.values[np.sort(state.solution)]) if found else None,
            found if task.counting else None,
            branches,
            branches - int(state.counters[trail.DEPTH]),
        )
