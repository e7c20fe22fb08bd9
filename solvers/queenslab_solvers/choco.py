"""Choco, through pychoco: an integer for each variable, under its own constraints."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np

from queenslab import KINDS, Answer, DeclinedError, Option, Queens, Solver, Task
from queenslab.core.constraints import Choices, Constraint, Linear, Table
from queenslab_solvers.tally import check_time, extra, require_within, seeded_order, tally

with extra("pychoco"):
    from pychoco import Model, backend
    from pychoco._utils import make_intvar_array

LARGEST_VALUE = 10**7
"""Choco's integers end at about twice this."""
WIDEST_MATCHING = 100_000
SEARCHES = {
    "weighted": "set_dom_over_w_deg_search",
    "domain": "set_min_dom_lb_search",
    "static": "set_input_order_lb_search",
    "own": None,
}
CONSISTENCIES = {"arc": "AC", "bounds": "BC", "value": "NEQS", "adaptive": "DEFAULT"}


class Choco(Solver):
    """Choco, a constraint solver, with its own all-different."""

    options = (
        Option("search", "weighted", "how it picks a variable", tuple(SEARCHES)),
        Option("consistency", "arc", "of its all-different", tuple(CONSISTENCIES)),
    )
    kinds = KINDS
    branch_unit = "nodes"

    def version(self) -> str:
        return f"pychoco {version('pychoco')}"

    def changed_defaults(self) -> Iterator[str]:
        if (search := self.settings["search"]) != "own":
            yield f"search={search} (default own)"
        if (consistency := self.settings["consistency"]) != "arc":
            yield f"consistency={consistency} (default arc)"

    def warm_up(self, say: Callable[[str], None]) -> None:
        self.solve(Task(Queens(4)))

    def solve(self, task: Task) -> Answer:
        require_within(task.stated, LARGEST_VALUE)
        domains = task.stated.domains()
        if not domains or not all(domains):  # Choco takes neither.
            return replace(tally(task, [] if domains else [[]]), branches=0, backtracks=0)
        span = int(np.ptp(task.stated.values)) if len(task.stated.members) else 0
        if span > WIDEST_MATCHING and self.settings["consistency"] in ("arc", "adaptive"):
            raise DeclinedError(
                f"its all-different has a node for every number in the values' span, {span:,}, "
                f"and the limit is {WIDEST_MATCHING:,}. choco:consistency=value takes it"
            )
        model = Model()
        made = {v: model.intvar(domains[v]) for v in seeded_order(task, len(domains)).tolist()}
        for members, offsets in task.stated.constraints():
            terms, seen = [], set()
            for member, offset in zip(members, offsets, strict=True):
                variable = made[member]
                if member in seen:  # Two views of one variable make its all-different crash.
                    variable = model.intvar(domains[member])
                    model.arithm(variable, "=", made[member]).post()
                seen.add(member)
                terms.append(model.int_offset_view(variable, offset))
            if len(terms) > 1:
                model.all_different(terms, CONSISTENCIES[self.settings["consistency"]]).post()
        for constraint in task.stated.others:
            _native(model, constraint, [made[variable] for variable in constraint.variables]).post()
        solver = model.get_solver()
        if search := SEARCHES[self.settings["search"]]:
            # The solver's own methods spend time on printing each variable.
            getattr(backend, search)(solver._handle, make_intvar_array(list(made.values())))
        task.start_search()
        answer = tally(task, _solutions(task, solver, [made[v] for v in range(len(domains))]))
        return replace(
            answer,
            branches=backend.get_node_count(solver._handle),  # The method gives seconds.
            backtracks=solver.get_fail_count(),
            counters={"restarts": solver.get_restart_count()},
        )


def _native(model: Any, constraint: Constraint, variables: list[Any]) -> Any:
    match constraint:
        case Linear(relation=relation):
            factors = list(constraint.coefficients)
            return model.scalar(variables, factors, relation.replace("==", "="), constraint.total)
        case Table():
            return model.table(variables, sorted(map(list, constraint.tuples)), constraint.allowed)
        case Choices():
            choices = zip(variables, constraint.values, strict=True)
            chosen = [model.arithm(variable, "=", value).reify() for variable, value in choices]
            return model.sum(chosen, "=" if constraint.exact else "<=", 1)
    raise TypeError(constraint)


def _solutions(task: Task, solver: Any, variables: list[Any]) -> Iterator[Iterator[int]]:
    check_time(task)
    if task.seconds_left < 2**21:
        solver.limit_time(f"{max(0.001, task.seconds_left):.3f}s")  # It aborts on 0.
    while solver.solve():
        yield (variable.get_value() for variable in variables)
    if solver.get_search_state() != "TERMINATED":
        raise TimeoutError
