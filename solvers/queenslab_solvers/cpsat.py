"""OR-Tools CP-SAT."""

from collections.abc import Callable, Sequence
from importlib.metadata import version

import numpy as np
from ortools.sat.python import cp_model

from queenslab import Answer, Option, Queens, Solver, Status, Task
from queenslab.model import Model
from queenslab.solver import Mode


class CpSat(Solver):
    """OR-Tools CP-SAT: constraint programming with clause learning."""

    options = (
        Option(
            "model",
            "boolean",
            "a Boolean a value, or an integer a variable",
            ("boolean", "integer"),
        ),
        Option(
            "threads", 1, "workers when deciding; counting always uses one", minimum=1, maximum=256
        ),
    )
    branch_unit = "decisions"

    def version(self) -> str:
        return f"ortools {version('ortools')}"

    def warm_up(self, say: Callable[[str], None]) -> None:
        self.solve(Task(Queens(4), Mode.COUNT))

    def solve(self, task: Task) -> Answer:
        model = task.model
        if not np.diff(model.starts).all():
            # To CP-SAT an empty domain is an invalid model, not an infeasible one.
            return Answer(Status.UNSOLVABLE, None, 0 if task.counting else None, 0, 0)
        boolean = self.settings["model"] == "boolean"
        encoded = _boolean_model(model) if boolean else _integer_model(model)
        task.start_search()
        solver = self._configured(task)
        counter = SolutionCounter()
        outcome = solver.solve(encoded, counter if task.counting else None)
        if outcome == cp_model.MODEL_INVALID:
            raise RuntimeError(f"CP-SAT refused the model: {solver.solution_info()}")
        effort = solver.num_branches, solver.num_conflicts
        count = counter.count if task.counting else None
        if outcome == cp_model.INFEASIBLE:
            return Answer(Status.UNSOLVABLE, None, count, *effort)
        # FEASIBLE is a count cut short. After UNKNOWN the values are garbage.
        if outcome == cp_model.UNKNOWN or (task.counting and outcome == cp_model.FEASIBLE):
            return Answer(Status.TIMEOUT, None, None, *effort)
        found: Sequence[int] = list(solver.response_proto.solution)
        values = model.values[np.flatnonzero(found)] if boolean else found
        return Answer(Status.SOLVABLE, task.solution(values), count, *effort)

    def _configured(self, task: Task) -> cp_model.CpSolver:
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        # Several workers miss and repeat solutions, and still call the count complete.
        parameters.num_workers = 1 if task.counting else self.settings["threads"]
        parameters.enumerate_all_solutions = task.counting
        # Caught, Ctrl-C would pass for a time-out and cost Python its handler.
        parameters.catch_sigint_signal = False
        # On these models the extras cost more than they save, and probing inflates the branches.
        parameters.cp_model_presolve = parameters.use_sat_inprocessing = False
        parameters.cp_model_probing_level = parameters.symmetry_level = 0
        parameters.linearization_level = 0
        parameters.use_phase_saving = False
        if task.seed:
            parameters.random_seed = task.seed % 2**31
            # The seed alone changes nothing before the first solution.
            parameters.preferred_variable_order = parameters.IN_RANDOM_ORDER
        parameters.max_time_in_seconds = task.seconds_left
        return solver


class SolutionCounter(cp_model.CpSolverSolutionCallback):
    def __init__(self) -> None:
        super().__init__()
        self.count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def _boolean_model(model: Model) -> cp_model.CpModel:
    """Written straight into the proto, where a literal is its index: no object is made for it."""
    encoded = cp_model.CpModel()
    variables, constraints = encoded.proto.variables, encoded.proto.constraints
    for _ in range(len(model.values)):
        variables.add().domain.extend((0, 1))
    for literals, exact in model.groups:
        constraint = constraints.add()
        (constraint.exactly_one if exact else constraint.at_most_one).literals.extend(literals)
    return encoded


def _integer_model(model: Model) -> cp_model.CpModel:
    encoded = cp_model.CpModel()
    variables = [
        encoded.new_int_var_from_domain(cp_model.Domain.from_values(domain), "")
        for domain in model.domains()
    ]
    for members, offsets in model.constraints():
        encoded.add_all_different(
            [variables[member] + offset for member, offset in zip(members, offsets, strict=True)]
        )
    return encoded
