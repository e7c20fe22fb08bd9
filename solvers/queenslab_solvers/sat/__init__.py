"""SAT solving: an encoding of the model, given to a PySAT engine or to any DIMACS program."""

from collections.abc import Callable
from dataclasses import replace

import pysat

from queenslab import Answer, Option, Queens, Solver, Task
from queenslab_solvers.sat.encodings import ENCODINGS, Encoding
from queenslab_solvers.sat.engines import ENGINES, Engine
from queenslab_solvers.tally import tally


class Sat(Solver):
    """PySAT's engines, or any DIMACS solver, on a choice of encodings."""

    options = (
        Option("engine", "cadical195", "the PySAT engine", tuple(ENGINES)),
        Option("encoding", "pairwise", "how 'at most one' is written", ENCODINGS),
    )
    branch_unit = "decisions"

    def version(self) -> str:
        return f"python-sat {pysat.__version__}"

    def warm_up(self, say: Callable[[str], None]) -> None:
        self.solve(Task(Queens(4)))

    def solve(self, task: Task) -> Answer:
        with Engine(self.settings["engine"], task) as engine:
            answer = tally(task, Encoding(task, self.settings["encoding"]).solutions(engine))
            decisions, conflicts = engine.effort()
        return replace(answer, branches=decisions, backtracks=conflicts)
