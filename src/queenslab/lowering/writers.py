"""The model as MiniZinc."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

from queenslab.constraints.choices import Choices
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.form import Form
from queenslab.constraints.linear import Linear
from queenslab.constraints.table import Table
from queenslab.core.instance import Instance
from queenslab.core.model import Stated
from queenslab.errors import call_plugin
from queenslab.lowering.decomposition import decomposed


def write_minizinc(instance: Instance) -> Iterator[str]:
    """A whole model. It prints every variable's value, givens too."""
    model = decomposed(instance.model(), Form(widest=None))
    names = [f"x{variable}" for variable in range(len(model.variables))]
    yield f"% {instance.problem} {instance.id}; x[0] is {_name(instance, 0)}\n"
    for name, domain in zip(names, model.compact_domains, strict=True):
        yield f"var {{{', '.join(map(str, domain))}}}: {name};\n"
    free: Any = iter(names) if all(model.compact_domains) else repeat(0)
    listed = ", ".join(map(str, instance.assignment_of(instance.completed(free))))
    yield f"array[int] of var int: x = [{listed}];\n"
    yield from minizinc_constraints(model, names)
    yield 'solve satisfy;\noutput [show(x), "\\n"];\n'


def minizinc_constraints(model: Stated, names: Sequence[str], strength: str = "") -> Iterator[str]:
    """`strength` is an annotation for each all-different."""
    if different := [(members, at) for members, at in model.constraints() if len(members) > 1]:
        yield 'include "all_different.mzn";\n'
    if any(isinstance(one, Table) and one.allowed for one in model.others):
        yield 'include "table.mzn";\n'
    for members, offsets in different:
        terms = (
            names[member] + (f"{offset:+}" if offset else "")
            for member, offset in zip(members, offsets, strict=True)
        )
        yield f"constraint all_different([{', '.join(terms)}]){strength};\n"
    for constraint in model.others:
        own = [names[variable] for variable in constraint.variables]
        yield from (f"constraint {text};\n" for text in _expressions(constraint, own))


def _name(instance: Instance, variable: int) -> str:
    """On one line, so that it stays in its comment."""
    return " ".join(str(call_plugin(instance.variable_name, variable)).split())


def _expressions(constraint: Constraint, names: list[str]) -> Iterator[str]:
    match constraint:
        case Linear():
            terms = " + ".join(map("{} * {}".format, constraint.coefficients, names))
            yield f"{terms} {constraint.relation} {constraint.total}"
        case Choices():
            terms = ", ".join(map("bool2int({} = {})".format, names, constraint.values))
            yield f"sum([{terms}]) {'=' if constraint.exact else '<='} 1"
        case Table(allowed=True):
            rows = " | ".join(", ".join(map(str, row)) for row in sorted(constraint.tuples))
            yield f"table([{', '.join(names)}], [| {rows} |])"
        case Table():
            for row in sorted(constraint.tuples):
                yield " \\/ ".join(map("{} != {}".format, names, row))
