"""clingo, the answer-set solver. It gets the model's groups as ground rules."""

import math
from collections.abc import Callable

import numpy as np

from queenslab import KINDS, Answer, Option, Queens, Solver, Status, Task
from queenslab.core.groups import Groups
from queenslab.limits import WIDE
from queenslab_solvers.tally import extra, seeded_order

with extra("clingo"):
    import clingo

CONFIGURATIONS = ("auto", "frumpy", "jumpy", "tweety", "handy", "crafty", "trendy")


class Clingo(Solver):
    """clingo: a choice of literals, under a weight rule for each group."""

    options = (Option("configuration", "auto", "one of its own presets", CONFIGURATIONS),)
    kinds = KINDS
    widest = WIDE
    branch_unit = "decisions"

    def version(self) -> str:
        return f"clingo {clingo.__version__}"

    def warm_up(self, say: Callable[[str], None]) -> None:
        self.solve(Task(Queens(4)))

    def solve(self, task: Task) -> Answer:
        model, groups = task.model, task.model.groups
        flags = [f"--configuration={self.settings['configuration']}", f"--seed={task.seed % 2**31}"]
        control = clingo.Control([*flags, f"--models={int(not task.counting)}"])
        with control.backend() as program:
            made = [program.add_atom() for _ in model.values]
            atoms = np.array(made, np.int64)[seeded_order(task, len(made))]
            program.add_rule(made, choice=True)
            for own, exact in Groups(groups.starts, atoms[groups.literals], groups.exact):
                program.add_weight_rule([], 2, [(atom, 1) for atom in own])
                if exact:
                    program.add_rule([], [-atom for atom in own])
        task.start_search()
        true: list[bool] = []

        def keep(found: clingo.Model) -> None:
            true.extend(map(found.is_true, atoms.tolist()))

        # A callback for each solution would cost far more than finding it.
        with control.solve(on_model=None if task.counting else keep, async_=True) as search:
            if not search.wait(None if task.seconds_left == math.inf else task.seconds_left):
                search.cancel()
            result = search.get()
        statistics = control.statistics
        effort = statistics["solving"]["solvers"]
        count = int(statistics["summary"]["models"]["enumerated"])
        status, solution = Status.SOLVABLE if count else Status.UNSOLVABLE, None
        if count and not task.counting:
            solution = task.solution(model.values[np.array(true, np.bool_)])
        elif not result.exhausted:
            status = Status.TIMEOUT
        return Answer(
            status,
            solution,
            count if task.counting and status.decided else None,
            int(effort["choices"]),
            int(effort["conflicts"]),
            counters={"restarts": int(effort["restarts"])},
        )
