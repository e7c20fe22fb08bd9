"""Choco, through pychoco: an integer for each variable, under its own constraints."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from queenslab import KINDS, Answer, DeclinedError, Option, Queens, Solver, Task
from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.linear import Linear
from queenslab.constraints.table import Table
from queenslab.limits import WIDE
from queenslab_solvers.tally import check_time, extra, require_within, seeded_order, tally

with extra("pychoco"):
    from pychoco import Model, backend
    from pychoco._handle_wrapper import _HandleWrapper
    from pychoco._utils import make_int_array, make_intvar_array
    from pychoco.constraints.constraint import Constraint as Native
    from pychoco.variables.intvar import IntVar

LARGEST_VALUE = 10**7
"""Choco's integers end at about twice this."""
MOST_GAPS = 100_000
"""Numbers that no term can take, but for which its all-different constraints make a node."""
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
    widest = WIDE
    counts_past_helpers = True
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
        if self.settings["consistency"] in ("arc", "adaptive"):
            _require_few_gaps(task, domains)
        model = Model()
        made = {v: _variable(model, domains[v]) for v in seeded_order(task, len(domains)).tolist()}
        consistency = CONSISTENCIES[self.settings["consistency"]]
        for members, offsets in task.stated.constraints():
            terms, seen = [], set()
            for member, offset in zip(members, offsets, strict=True):
                variable = made[member]
                if member in seen:  # Two views of one variable make its all-different crash.
                    variable = _variable(model, domains[member])
                    model.arithm(variable, "=", made[member]).post()
                seen.add(member)
                terms.append(model.int_offset_view(variable, offset))
            if len(terms) > 1:
                Native(
                    _call(backend.all_different, model, _array(terms), consistency), model
                ).post()
        for constraint in task.stated.others:
            own = [made[variable] for variable in constraint.variables]
            Native(_native(model, constraint, own), model).post()
        solver = model.get_solver()
        if search := SEARCHES[self.settings["search"]]:
            # The solver's own methods spend time on printing each variable.
            _call(getattr(backend, search), solver, _array(list(made.values())))
        task.start_search()
        answer = tally(task, _solutions(task, solver, [made[v] for v in range(len(domains))]))
        return replace(
            answer,
            branches=backend.get_node_count(solver._handle),  # The method gives seconds.
            backtracks=solver.get_fail_count(),
            counters={"restarts": solver.get_restart_count()},
        )


def _require_few_gaps(task: Task, domains: list[list[int]]) -> None:
    gaps = 0
    for members, offsets in task.stated.constraints():
        terms = [(domains[member], x) for member, x in zip(members, offsets, strict=True)]
        ends = [domain[end] + offset for domain, offset in terms for end in (0, -1)] or [0]
        gaps += max(0, max(ends) - min(ends) - sum(len(domain) for domain, _ in terms))
    if gaps > MOST_GAPS:
        raise DeclinedError(
            f"its all-different has a node for each number between the terms' values, {gaps:,} in "
            f"all, and the limit is {MOST_GAPS:,}. choco:consistency=value takes it"
        )


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the backend, with arrays that are freed once they are dropped.

    pychoco's own methods never free theirs, and each keeps a whole model alive.
    """
    return function(*(x._handle if isinstance(x, _HandleWrapper) else x for x in arguments))


def _array(variables: list[Any]) -> Any:
    return _HandleWrapper(make_intvar_array(variables))


def _numbers(numbers: Sequence[int]) -> Any:
    return _HandleWrapper(make_int_array(numbers))


def _variable(model: Any, domain: list[int]) -> Any:
    return IntVar(_call(backend.intvar_arr, model, _numbers(domain)), model)


def _native(model: Any, constraint: Constraint, variables: list[Any]) -> Any:
    """The handle of Choco's own form of the constraint."""
    match constraint:
        case Linear(total=total):
            terms = _array(variables), _numbers(constraint.coefficients)
            relation = constraint.relation.replace("==", "=")
            return _call(backend.scalar_i, model, *terms, relation, total)
        case Table(allowed=allowed):
            rows = _HandleWrapper(backend.create_int_2d_array(len(constraint.tuples)))
            for index, row in enumerate(sorted(constraint.tuples)):
                _call(backend.int_2d_array_set, rows, _numbers(row), index)
            method = "CT+" if allowed else "CT"
            return _call(backend.table, model, _array(variables), rows, allowed, method)
        case Choices(exact=exact):
            choices = zip(variables, constraint.values, strict=True)
            chosen = [model.arithm(variable, "=", value).reify() for variable, value in choices]
            return _call(backend.sum_iv_i, model, _array(chosen), "=" if exact else "<=", 1)
    raise TypeError(constraint)


def _solutions(task: Task, solver: Any, variables: list[Any]) -> Iterator[Iterator[int]]:
    check_time(task)
    if task.seconds_left < 2**21:
        solver.limit_time(f"{max(0.001, task.seconds_left):.3f}s")  # It aborts on 0.
    no_criteria = _HandleWrapper(backend.create_criterion_array(0))
    while _call(backend.solve, solver, no_criteria):
        yield (variable.get_value() for variable in variables)
    if solver.get_search_state() != "TERMINATED":
        raise TimeoutError
