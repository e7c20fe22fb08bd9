"""Choco, through pychoco: an integer for each variable, under its own constraints."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from queenslab import Answer, Option, Queens, Solver, Task
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.cumulative import Cumulative, tasks_of
from queenslab.core.model import Stated
from queenslab.limits import WIDE
from queenslab_solvers.choco_model import LARGEST_PRODUCT, NATIVE, Encoding, Handle, array, call
from queenslab_solvers.costs import Cost, handed_back
from queenslab_solvers.tally import check_time, reach, reach_of, require_within, seeded_order, tally

LARGEST_VALUE = 10**7
"""Choco's integers end at about twice this."""
SEARCHES = {
    "weighted": "set_dom_over_w_deg_search",
    "domain": "set_min_dom_lb_search",
    "static": "set_input_order_lb_search",
    "own": None,
}
CONSISTENCIES = {"arc": "AC", "bounds": "BC", "value": "NEQS", "adaptive": "DEFAULT"}


class Choco(Solver):
    """Choco, a constraint solver, with its own global constraints."""

    options = (
        Option("search", "weighted", "how it picks a variable", tuple(SEARCHES)),
        Option("consistency", "arc", "of its all-different", tuple(CONSISTENCIES)),
    )
    kinds = tuple(NATIVE)
    widest = None
    counts_past_helpers = True
    optimises = True
    branch_unit = "nodes"

    def refuses(self, constraint: Constraint) -> bool:
        """Its cumulative multiplies times by loads, and loses solutions if that overflows."""
        overflows = isinstance(constraint, Cumulative) and _energy(constraint) > LARGEST_PRODUCT
        return overflows or super().refuses(constraint)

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
        model = self._within_its_integers(task)
        size = len(model.variables)
        if not size or not all(model.compact_domains):  # Choco takes neither.
            return replace(tally(task, [] if size else [[]]), branches=0, backtracks=0)
        if (cost := Cost(task)).reach > LARGEST_VALUE:
            return handed_back(task)
        consistency = CONSISTENCIES[self.settings["consistency"]]
        encoding = Encoding(model, seeded_order(task, size).tolist(), consistency)
        if cost.terms:
            encoding.minimise(cost.terms, cost.least, cost.most)
        solver, integers = encoding.encoded.get_solver(), encoding.integers
        if search := SEARCHES[self.settings["search"]]:
            # The solver's own methods spend time on printing each variable.
            call(search, solver, array(list(integers.values())))
        if model.helpers and model.shown and not task.optimising:
            shown = array([integers[variable] for variable in model.shown])
            call("set_nogood_recording_from_solutions", solver, shown)
        task.start_search()
        found = _solutions(task, solver, model, [integers[v] for v in range(model.real)])
        return replace(
            tally(task, cost.watched(found) if task.optimising else found),
            branches=call("get_node_count", solver),  # The method gives seconds.
            backtracks=solver.get_fail_count(),
            counters={"restarts": solver.get_restart_count()},
        )

    def _within_its_integers(self, task: Task) -> Stated:
        """If the model passes them, its wide ranges become bits, and its large sums adders."""

        def refuses(constraint: Constraint) -> bool:
            return self.refuses(constraint) or reach_of(constraint) > LARGEST_VALUE

        if reach(task.stated) > LARGEST_VALUE:
            task.restate(replace(task.form, widest=WIDE, refuses=refuses))
            require_within(task.stated, LARGEST_VALUE)
        return task.stated


def _energy(one: Cumulative) -> int:
    """The whole stretch of time, multiplied by the greatest load."""
    tasks = tasks_of(one.spans)
    first = min((start[0] for start, _, _ in tasks), default=0)
    last = max((start[1] + duration[1] for start, duration, _ in tasks), default=0)
    return (last - first) * max(one.spans[-1][1], sum(demand[1] for _, _, demand in tasks))


def _solutions(
    task: Task, solver: Any, model: Stated, real: list[Handle]
) -> Iterator[Iterator[int]]:
    check_time(task)
    if task.seconds_left < 2**21:
        solver.limit_time(f"{max(0.001, task.seconds_left):.3f}s")  # It aborts on 0.
    no_criteria = Handle(call("create_criterion_array", 0))
    while call("solve", solver, no_criteria):
        yield (call("get_intvar_value", integer) for integer in real)
        if len(model.helpers) == model.real and not task.optimising:
            return
        if task.optimising:
            check_time(task)
    if solver.get_search_state() != "TERMINATED":
        raise TimeoutError
