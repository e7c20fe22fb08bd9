"""Integer programming by SciPy's HiGHS: a 0/1 variable for each literal, a row for each group."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from queenslab import KINDS, Answer, Option, Queens, Solver, Status, Task
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.linear import Linear
from queenslab.core.model import GeneralModel, Grouped, Stated
from queenslab.limits import WIDE
from queenslab.lowering.groups import lowered
from queenslab_solvers.tally import seeded_order

LARGEST_ROW = 100_000
"""The sum of a row's magnitudes up to which HiGHS's tolerances cannot hide a difference of 1."""
OPTIMAL, LIMIT, INFEASIBLE = range(3)


class Mip(Solver):
    """HiGHS, through SciPy: branch and cut on the linear relaxation. It only decides."""

    options = (Option("presolve", True, "simplify the programme first"),)
    kinds = KINDS
    widest = WIDE
    can_count = False
    branch_unit = "relaxations"

    def version(self) -> str:
        return f"scipy {scipy.__version__}"

    def changed_defaults(self) -> list[str]:
        return [] if self.settings["presolve"] else ["presolve=false (default true)"]

    def warm_up(self, say: Callable[[str], None]) -> None:
        self.solve(Task(Queens(4)))

    def solve(self, task: Task) -> Answer:
        stated = task.stated
        sums = [one for one in stated.others if isinstance(one, Linear) and _is_row(one, stated)]
        native = set(map(id, sums))
        rest: tuple[Constraint, ...] = tuple(x for x in stated.others if id(x) not in native)
        model = lowered(
            replace(stated, others=rest) if isinstance(stated, GeneralModel) else stated
        )
        if not (size := len(model.values)):  # SciPy refuses a programme with no variable.
            solution = None if len(model.variables) else task.solution([])
            return Answer(Status.UNSOLVABLE if solution is None else Status.SOLVABLE, solution)
        groups, column = model.groups, seeded_order(task, size)
        entries = np.ones(len(groups.literals)), column[groups.literals], groups.starts
        rows = [LinearConstraint(csr_array(entries, (len(groups.exact), size)), groups.exact, 1)]
        rows += [_row(linear, model, column) for linear in sums]
        task.start_search()
        result = milp(
            np.zeros(size),
            integrality=np.ones(size, np.int8),
            bounds=Bounds(0, 1),
            constraints=rows,
            options={"presolve": self.settings["presolve"], "time_limit": task.seconds_left},
        )
        answer = Answer(
            Status.UNSOLVABLE if result.status == INFEASIBLE else Status.TIMEOUT,
            branches=result.mip_node_count,
            counters={"variables": size, "constraints": len(groups.exact) + len(sums)},
        )
        if result.x is not None:
            values = model.values[result.x[column] > 0.5][: len(stated.variables)]
            return replace(answer, status=Status.SOLVABLE, solution=task.solution(values))
        # SciPy gives a model that HiGHS refuses the code of an infeasible one.
        if result.status != LIMIT and "is infeasible" not in result.message:
            return replace(answer, status=Status.UNKNOWN, message=result.message)
        return answer


def _terms(linear: Linear, model: Grouped) -> tuple[np.ndarray, np.ndarray]:
    """Each literal of its variables, and what it adds to the sum."""
    own = [np.arange(*model.starts[variable : variable + 2]) for variable in linear.variables]
    literals = np.concatenate(own)
    return literals, model.values[literals] * np.repeat(linear.coefficients, list(map(len, own)))


def _is_row(linear: Linear, model: Stated) -> bool:
    magnitude = sum(abs(f * x) for v, f in linear.terms for x in model.compact_domains[v])
    return linear.relation != "!=" and bool(magnitude <= LARGEST_ROW)


def _row(linear: Linear, model: Grouped, column: np.ndarray) -> LinearConstraint:
    literals, weights = _terms(linear, model)
    row = csr_array((weights.astype(float), column[literals], [0, len(literals)]), (1, len(column)))
    least = -np.inf if linear.relation == "<=" else linear.total
    return LinearConstraint(row, least, np.inf if linear.relation == ">=" else linear.total)
