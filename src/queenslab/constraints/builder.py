"""The `model` that a problem's `build` receives, with a method for each kind of constraint."""

from queenslab.constraints import (
    all_different,
    at_least_one,
    choices,
    circuit,
    cumulative,
    element,
    extremum,
    inverse,
    linear,
    objective,
    product,
    table,
)


class Builder(objective.Optimising):
    """What `Instance.build` receives as `model`. docs/problems.md describes each method."""

    all_different = all_different.all_different
    linear = linear.linear
    rule = table.rule
    table = table.table
    at_most_one = choices.at_most_one
    exactly_one = choices.exactly_one
    at_least_one = at_least_one.at_least_one
    element = element.element
    minimum = extremum.minimum
    maximum = extremum.maximum
    product = product.product
    inverse = inverse.inverse
    circuit = circuit.circuit
    cumulative = cumulative.cumulative


KINDS = ("all_different", "linear", "table", "rule", "at_most_one", "exactly_one")
"""The basic kinds. This never grows, so that a solver which lists it meets no unknown kind."""
EVERY_KIND = (*(name for name in vars(Builder) if name[0] != "_"), linear.CONDITIONAL)
