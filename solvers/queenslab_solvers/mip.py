"""Integer programming by SciPy's HiGHS: the model as columns and rows."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np
import scipy
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from queenslab import Answer, Option, Queens, Solver, Status, Task
from queenslab.constraints.choices import Choices, OnChoices
from queenslab.constraints.constraint import Choice, Constraint, Terms
from queenslab.constraints.linear import Conditional, Sum
from queenslab.constraints.table import Table
from queenslab.core.groups import Integers, starts_of
from queenslab.core.model import Stated
from queenslab.limits import WIDE
from queenslab.lowering.groups import all_different_part
from queenslab_solvers.costs import Cost, handed_back
from queenslab_solvers.tally import seeded_order

LARGEST_ROW = 100_000
"""The width of a row's reach up to which HiGHS's tolerances cannot hide a difference of 1."""
OPTIMAL, LIMIT, INFEASIBLE, UNBOUNDED, FAILED = range(5)

Expression = tuple[list[tuple[int, int]], int]
"""Columns with their weights, and a number that is added."""


class _Programme:
    """Variable v has the columns from `firsts[v]`, which all count from 0.

    It is one-hot, with a 0/1 column for each value, or else has one column: its value's index.
    """

    def __init__(self, model: Stated) -> None:
        self.model, self.part = model, all_different_part(model)
        self.sizes = np.diff(self.part.starts)
        self.is_indexed = np.zeros(len(self.sizes), np.bool_)
        if model.others:  # With all-different alone, the groups are the whole programme.
            self.is_indexed[_indexed(model)] = True
        widths = np.where(self.is_indexed, 1, self.sizes)
        self.firsts = starts_of(widths)
        self.tops = np.repeat(np.where(self.is_indexed, self.sizes - 1, 1), widths).tolist()
        """Each column's greatest value."""
        self.rows: list[tuple[list[tuple[int, int]], float, float]] = []
        for constraint in model.others:
            _FORMS[constraint.kind](self, constraint)

    def constraints(self, order: Integers) -> list[LinearConstraint]:
        """The groups and then the other rows, with column c in place `order[c]`."""
        part, groups = self.part, self.part.groups
        owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        places, is_indexed = np.arange(len(owners)) - part.starts[owners], self.is_indexed[owners]
        columns = order[self.firsts[owners] + np.where(is_indexed, 0, places)][groups.literals]
        is_negated = (is_indexed & (places == 0))[groups.literals]
        entries = np.where(is_negated, -1.0, 1.0), columns, groups.starts
        matrix = csr_array(entries, (len(groups.exact), len(order)))
        fixed = np.diff(starts_of(is_negated)[groups.starts])
        kept = np.delete(np.arange(len(fixed)), np.flatnonzero(self.is_indexed))
        made: list[Any] = [(matrix[kept], (groups.exact - fixed)[kept], (1 - fixed)[kept])]
        if self.rows:
            rows, least, most = zip(*self.rows, strict=True)
            at, weights = np.array([x for row in rows for x in row], np.int64).reshape(-1, 2).T
            entries = weights.astype(float), order[at], starts_of(np.array(list(map(len, rows))))
            made.append((csr_array(entries, (len(rows), len(order))), least, most))
        for matrix, _, _ in made if self.model.others else ():
            matrix.sum_duplicates()  # HiGHS refuses a row that names a column twice.
        return [LinearConstraint(*one) for one in made]

    def values(self, columns: Integers) -> Integers:
        """Each variable's value, from each column's."""
        widths = np.diff(self.firsts)
        owners = np.repeat(np.arange(len(widths)), widths)
        worth = np.where(self.is_indexed[owners], 1, np.arange(len(owners)) - self.firsts[owners])
        indices = np.add.reduceat(columns[: len(owners)] * worth, self.firsts[:-1])
        found: Integers = self.part.values[self.part.starts[:-1] + indices]
        return found

    def sum(self, terms: Terms) -> Expression:
        """Each weight is taken from the variable's least value, which keeps the numbers small."""
        weights, fixed = [], 0
        for variable, factor in terms:
            values, first = self.model.compact_domains[variable], int(self.firsts[variable])
            above = values[1:2] if self.is_indexed[variable] else values[1:]
            start = first if self.is_indexed[variable] else first + 1
            weights += [(at, factor * (x - values[0])) for at, x in enumerate(above, start)]
            fixed += factor * values[0]
        return weights, fixed

    def _count(self, choices: Iterable[Choice], factor: int = 1) -> Expression:
        """How many of the choices are made, times the factor."""
        weights, fixed = [], 0
        for variable, value in choices:
            first = int(self.firsts[variable])
            place = bisect_left(self.model.compact_domains[variable], value)
            if self.is_indexed[variable]:
                weights.append((first, factor if place else -factor))
                fixed += 0 if place else factor
            else:
                weights.append((first + place, factor))
        return weights, fixed

    def _row(self, least: float, most: float, *added: Expression) -> None:
        fixed = sum(number for _, number in added)
        weights = [weight for own, _ in added for weight in own]
        self.rows.append((weights, least - fixed, most - fixed))

    def _choices(self, one: Choices) -> None:
        self._row(int(one.exact), 1, self._count(one.choices))

    def _clause(self, one: OnChoices) -> None:
        self._row(1, inf, self._count(one.choices))

    def _linear(self, one: Sum) -> None:
        least = -inf if one.relation == "<=" else one.total
        self._row(least, inf if one.relation == ">=" else one.total, self.sum(one.terms))

    def _conditional(self, one: Conditional) -> None:
        """Unless the choice is made, the bound moves just to the end of the sum's reach."""
        added, (least, most) = self.sum(one.terms), one.reach
        if one.relation != ">=" and most > one.total:
            self._row(-inf, most, added, self._count([one.when], most - one.total))
        if one.relation != "<=" and least < one.total:
            self._row(least, inf, added, self._count([one.when], least - one.total))

    def _table(self, one: Table) -> None:
        rows = [tuple(zip(one.variables, row, strict=True)) for row in sorted(one.tuples)]
        if not one.allowed:
            self._forbidden(rows)
            return
        # Of two variables, a value needs one of its partners. Of more, a column picks the tuple.
        is_pair, supports = len(one.variables) == 2, defaultdict(list)
        for row in rows:
            for place, choice in enumerate(row):
                picked = [(len(self.tops), -1)], 0
                supports[choice].append(self._count([row[1 - place]], -1) if is_pair else picked)
            self.tops += [] if is_pair else [1]
        for variable in one.variables:
            for choice in ((variable, x) for x in self.model.compact_domains[variable]):
                self._row(-inf if is_pair else 0, 0, self._count([choice]), *supports[choice])

    def _forbidden(self, rows: Sequence[tuple[Choice, ...]]) -> None:
        """Tuples that differ only in their last value share a row."""
        endings = defaultdict(list)
        for row in rows:
            endings[row[:-1]].append(row[-1])
        for start, last in endings.items():
            self._row(-inf, len(start), self._count([*start, *last]))


def _indexed(model: Stated) -> list[int]:
    """The variables of two values, and those of evenly spaced values that only sums name."""
    named = {variable for one in model.different for variable in one.variables}
    for one in model.others:
        named.update(one.variables[len(one.coefficients) if isinstance(one, Sum) else 0 :])
    return [
        variable
        for variable, values in enumerate(model.compact_domains)
        if len(values) == 2 or (variable not in named and len(set(np.diff(values))) == 1)
    ]


_FORMS: dict[str, Callable[[_Programme, Any], None]] = {
    "linear": _Programme._linear,
    "linear_when": _Programme._conditional,
    "table": _Programme._table,
    "rule": _Programme._table,
    "at_most_one": _Programme._choices,
    "exactly_one": _Programme._choices,
    "at_least_one": _Programme._clause,
}


class Mip(Solver):
    """HiGHS, through SciPy: branch and cut on the linear relaxation. It cannot count."""

    options = (Option("presolve", True, "simplify the programme first"),)
    kinds = ("all_different", *_FORMS)
    widest = WIDE
    can_count = False
    optimises = True
    branch_unit = "relaxations"

    def refuses(self, constraint: Constraint) -> bool:
        if not isinstance(constraint, Sum):
            return super().refuses(constraint)
        least, most = constraint.reach
        copies = 2 if isinstance(constraint, Conditional) else 1  # Its big M is as wide again.
        return constraint.relation == "!=" or copies * (most - least) > LARGEST_ROW

    def version(self) -> str:
        return f"scipy {scipy.__version__}"

    def changed_defaults(self) -> list[str]:
        presolve = [] if self.settings["presolve"] else ["presolve=false (default true)"]
        return [*presolve, "optimising uses mip_rel_gap=0"]

    def warm_up(self, say: Callable[[str], None]) -> None:
        self.solve(Task(Queens(4)))

    def solve(self, task: Task) -> Answer:
        cost = Cost(task)
        if cost.most - cost.least > LARGEST_ROW:
            return handed_back(task)
        programme = _Programme(task.stated)
        solved = Status.OPTIMAL if task.optimising else Status.SOLVABLE
        if not (size := len(programme.tops)):  # SciPy refuses a programme with no variable.
            solution = None if len(task.stated.variables) else task.solution([])
            return Answer(Status.UNSOLVABLE if solution is None else solved, solution)
        order = seeded_order(task, size)
        rows = programme.constraints(order)
        prices, (weights, fixed) = np.zeros(size), programme.sum(cost.terms)
        for column, weight in weights:
            prices[order[column]] = weight
        task.start_search()
        # HiGHS fails if a solution of the presolved programme does not fit the original.
        for presolve in self.settings["presolve"], False:
            result = milp(
                prices,
                integrality=np.ones(size, np.int8),
                bounds=Bounds(0, np.array(programme.tops)[np.argsort(order)]),
                constraints=rows,
                options={"presolve": presolve, "time_limit": task.seconds_left, "mip_rel_gap": 0},
            )
            if result.status != FAILED or not presolve:
                break
        answer = Answer(
            Status.UNSOLVABLE if result.status == INFEASIBLE else Status.TIMEOUT,
            branches=result.mip_node_count,
            counters={"variables": size, "constraints": sum(len(one.lb) for one in rows)},
        )
        if cost.terms and result.status in (OPTIMAL, LIMIT) and result.mip_dual_bound is not None:
            answer = replace(answer, bound=cost.bound(result.mip_dual_bound, fixed))
        if result.x is not None:
            values = programme.values(np.rint(result.x[order]).astype(np.int64))
            solution = task.solution(values)
            if cost.terms:
                task.found(solution, answer.bound)
                # The values were rounded, so only the bound shows that they are the best.
                if answer.bound != task.best and result.status == OPTIMAL:
                    doubt = handed_back(task, "its bound does not meet its solution")
                    return replace(answer, status=doubt.status, message=doubt.message)
                solved = solved if answer.bound == task.best else Status.SOLVABLE
            return replace(answer, status=solved, solution=solution)
        # SciPy gives a model that HiGHS refuses the code of an infeasible one.
        if result.status != LIMIT and "is infeasible" not in result.message:
            return replace(answer, status=Status.UNKNOWN, message=result.message)
        return answer
