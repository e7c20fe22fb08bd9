"""Local search: give every variable a value, and repair one conflict after another.

repairs   for any model, in plain Python
queens    for queens, compiled, in memory that is linear in N
"""

from collections.abc import Callable

from queenslab import Answer, Option, Queens, Status, Task
from queenslab_solvers.backtrack.compiling.jit import announcing_compilation
from queenslab_solvers.minconflicts.queens import QueensRepairs
from queenslab_solvers.minconflicts.repairs import Repairs
from queenslab_solvers.tally import Tester


class MinConflicts(Tester):
    """Local search by least conflicts. It finds solutions, and never rules them out."""

    options = (
        Option(
            "steps",
            0,
            "repairs before it gives up; 0 goes by the instance's size",
            minimum=0,
            maximum=10**18,
        ),
        Option("noise", 0.02, "the share of repairs made at random", minimum=0, maximum=1),
    )
    complete = False
    branch_unit = "repairs"

    def warm_up(self, say: Callable[[str], None]) -> None:
        with announcing_compilation(say, "the minconflicts solver"):
            QueensRepairs(Task(Queens(4)), noise=0.0).advance(1)

    def solve(self, task: Task) -> Answer:
        method = QueensRepairs if isinstance(task.instance, Queens) else Repairs
        search = method(task, self.settings["noise"])
        task.start_search()
        if search.hopeless:
            message = task.instance.clash() or "no repair can help this instance"
            return Answer(Status.UNKNOWN, branches=0, message=message)
        budget = self.settings["steps"] or search.patience
        while not search.advance(budget):
            if search.steps >= budget:
                message = "it gave up; the option steps lets it go on"
                return Answer(Status.UNKNOWN, branches=search.steps, message=message)
            if not task.seconds_left:
                return Answer(Status.TIMEOUT, branches=search.steps)
        return Answer(Status.SOLVABLE, search.solution(), branches=search.steps)
