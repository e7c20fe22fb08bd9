"""The model in CP-SAT's own constraints, on Booleans or on integers.

Those come first in its solution. Where a constraint needs the other view of a variable, that is
added and tied to the first, so counts are kept.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ortools.sat.python.cp_model import CpModel, Domain, IntVar, LinearExpr

from queenslab import Instance
from queenslab.core.constraints import Choices, Linear, Table
from queenslab.core.folding import HOLDS
from queenslab.core.model import Model
from queenslab.lowering.groups import lowered


def boolean_model(model: Model, instance: Instance) -> CpModel:
    """Written straight into the proto, where a literal is its index: no object is made for it."""
    groups = lowered(replace(model, others=()), instance).groups
    encoded = CpModel()
    variables, constraints = encoded.proto.variables, encoded.proto.constraints
    for _ in range(len(model.values)):
        variables.add().domain.extend((0, 1))
    for literals, exact in groups:
        constraint = constraints.add()
        (constraint.exactly_one if exact else constraint.at_most_one).literals.extend(literals)
    if not model.others:
        return encoded
    domains, starts = model.domains(), model.starts.tolist()

    def choice(variable: int, value: int) -> IntVar:
        literal = starts[variable] + bisect_left(domains[variable], value)
        return encoded.get_bool_var_from_proto_index(literal)

    @cache
    def integer(variable: int) -> IntVar:
        made = encoded.new_int_var_from_domain(Domain.from_values(domains[variable]), "")
        for value in domains[variable]:
            _tie(encoded, made, value, choice(variable, value))
        return made

    _add_others(encoded, model, integer, choice)
    return encoded


def integer_model(model: Model) -> CpModel:
    encoded = CpModel()
    variables = [
        encoded.new_int_var_from_domain(Domain.from_values(x), "") for x in model.domains()
    ]
    for members, offsets in model.constraints():
        encoded.add_all_different(
            [variables[member] + offset for member, offset in zip(members, offsets, strict=True)]
        )

    @cache
    def choice(variable: int, value: int) -> IntVar:
        made = encoded.new_bool_var("")
        _tie(encoded, variables[variable], value, made)
        return made

    _add_others(encoded, model, variables.__getitem__, choice)
    return encoded


def _tie(encoded: CpModel, integer: IntVar, value: int, choice: IntVar) -> None:
    encoded.add(integer == value).only_enforce_if(choice)
    encoded.add(integer != value).only_enforce_if(~choice)


def _add_others(
    encoded: CpModel,
    model: Model,
    integer: Callable[[int], IntVar],
    choice: Callable[[int, int], IntVar],
) -> None:
    for one in model.others:
        match one:
            case Choices():
                add = encoded.add_exactly_one if one.exact else encoded.add_at_most_one
                add(list(map(choice, one.variables, one.values)))
            case Linear():
                terms = LinearExpr.weighted_sum(list(map(integer, one.variables)), one.coefficients)
                encoded.add(HOLDS[one.relation](terms, one.total))
            case Table(allowed=True):
                encoded.add_allowed_assignments(
                    list(map(integer, one.variables)), sorted(one.tuples)
                )
            case Table():
                variables = list(map(integer, one.variables))
                encoded.add_forbidden_assignments(variables, sorted(one.tuples))
