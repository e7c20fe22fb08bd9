"""The model in CP-SAT's own constraints, on Booleans or on integers.

Those come first in its solution. Whatever is added, they determine, so counts are kept.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr

from queenslab import Task
from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.linear import HOLDS, Linear
from queenslab.constraints.table import Table
from queenslab.core.model import AllDifferentModel, Stated
from queenslab.lowering.groups import all_different_part


def encode(task: Task, boolean: bool, presolves: bool) -> CpModel:
    model, encoded = task.stated, CpModel()
    if boolean:
        _add_booleans(encoded, all_different_part(model), model.others)
    else:
        _add_integers(encoded, model)
    if model.others:
        views = _Views(encoded, model, boolean)
        for constraint in model.others:
            views.add(constraint, presolves)
    return encoded


def _add_booleans(encoded: CpModel, model: AllDifferentModel, others: Sequence[Constraint]) -> None:
    """Written straight into the proto, where a literal is its index, which is far quicker."""
    variables, constraints = encoded.proto.variables, encoded.proto.constraints
    for _ in range(len(model.values)):
        if others:  # They need objects, and OR-Tools 9.14 has those only for variables it made.
            encoded.new_bool_var("")
        else:
            variables.add().domain.extend((0, 1))
    for literals, exact in model.groups:
        constraint = constraints.add()
        (constraint.exactly_one if exact else constraint.at_most_one).literals.extend(literals)


def _add_integers(encoded: CpModel, model: Stated) -> None:
    variables = [
        encoded.new_int_var_from_domain(Domain.from_values(domain), "")
        for domain in model.domains()
    ]
    for members, offsets in model.constraints():
        encoded.add_all_different(
            [variables[member] + offset for member, offset in zip(members, offsets, strict=True)]
        )


class _Views:
    """Each variable as an integer and as choices. The view that is missing is made on demand."""

    def __init__(self, encoded: CpModel, model: Stated, boolean: bool) -> None:
        self.encoded, self.boolean = encoded, boolean
        self.domains, self.starts = (
            model.domains(),
            [0, *accumulate(map(len, model.compact_domains))],
        )
        self.integer, self.choice = cache(self._integer), cache(self._choice)

    def _integer(self, variable: int) -> IntVar:
        if not self.boolean:
            return self.encoded.get_int_var_from_proto_index(variable)
        made = self.encoded.new_int_var_from_domain(Domain.from_values(self.domains[variable]), "")
        for value in self.domains[variable]:
            self._tie(made, value, self.choice(variable, value))
        return made

    def _choice(self, variable: int, value: int) -> IntVar:
        if self.boolean:
            literal = self.starts[variable] + bisect_left(self.domains[variable], value)
            return self.encoded.get_bool_var_from_proto_index(literal)
        self._tie(self.integer(variable), value, made := self.encoded.new_bool_var(""))
        return made

    def _tie(self, integer: IntVar, value: int, choice: IntVar) -> None:
        self.encoded.add(integer == value).only_enforce_if(choice)
        self.encoded.add(integer != value).only_enforce_if(~choice)

    def add(self, one: Constraint, presolves: bool) -> None:
        encoded, integers = self.encoded, map(self.integer, one.variables)
        match one:
            case Choices():
                add = encoded.add_exactly_one if one.exact else encoded.add_at_most_one
                add(list(map(self.choice, one.variables, one.values)))
            case Linear():
                terms = LinearExpr.weighted_sum(list(integers), one.coefficients)
                encoded.add(HOLDS[one.relation](terms, one.total))
            # Without presolve, two of its own tables that contradict each other abort the process.
            case Table(allowed=True) if presolves:
                encoded.add_allowed_assignments(list(integers), sorted(one.tuples))
            case Table() if presolves:
                encoded.add_forbidden_assignments(list(integers), sorted(one.tuples))
            case Table(allowed=True):
                self._add_supports(one)
            case Table():
                for row in sorted(one.tuples):
                    encoded.add_bool_or([~x for x in map(self.choice, one.variables, row)])

    def _add_supports(self, table: Table) -> None:
        """A value needs a tuple that has it. In a pair, the other value stands for the tuple."""
        supports, pair = defaultdict(list), len(table.variables) == 2
        for row in sorted(table.tuples):
            choices = list(zip(table.variables, row, strict=True))
            if pair:
                standing = [self.choice(*choice) for choice in reversed(choices)]
            else:
                standing = [self.encoded.new_bool_var("")] * len(row)
            for choice, support in zip(choices, standing, strict=True):
                supports[choice].append(support)
        add = self.encoded.add_bool_or if pair else self.encoded.add_exactly_one
        for variable in table.variables:
            for value in self.domains[variable]:
                add([~self.choice(variable, value), *supports[variable, value]])
