"""The model for other tools: DIMACS and MiniZinc. Neither is read back."""

from collections.abc import Iterator, Mapping, Sequence

from queenslab.core.constraints import Choices, Constraint, Linear, Table
from queenslab.core.instance import Instance, Pairwise, has_own_model
from queenslab.core.model import HIDDEN, Model
from queenslab.errors import InputError, call_plugin
from queenslab.limits import MAX_DIMACS_CLAUSES
from queenslab.lowering.cnf import dimacs_lines, more_pairwise_clauses_than
from queenslab.lowering.groups import lowered


def write_dimacs(instance: Instance) -> Iterator[str]:
    """Pairwise clauses, under comments that say what each variable means."""
    model = lowered(instance.model(), instance)
    if more_pairwise_clauses_than(MAX_DIMACS_CLAUSES, model):
        raise InputError(f"it would take too many clauses; the limit is {MAX_DIMACS_CLAUSES:,}")
    yield f"c {instance.problem} {instance.id}\n"
    meanings = (
        f"{_name(instance, variable)} = {value}"
        for variable, domain in zip(model.variables.tolist(), model.domains(), strict=True)
        if variable != HIDDEN
        for value in domain
    )
    yield from (f"c {number}: {meaning}\n" for number, meaning in enumerate(meanings, 1))
    if HIDDEN in model.variables:
        yield "c The other variables are hidden: these determine them.\n"
    yield from dimacs_lines(model)


def write_minizinc(instance: Instance) -> Iterator[str]:
    """A whole model. It prints every variable's value, givens too."""
    model = instance.model()
    variables = model.variables.tolist()
    size, low, high, fixed = _outline(instance)
    yield f"% {instance.problem} {instance.id}; x[0] is {_name(instance, 0)}\n"
    yield f"array[0..{size - 1}] of var {low}..{high}: x;\n"
    for variable, value in fixed.items():
        yield f"constraint x[{variable}] = {value};\n"
    for variable, domain in zip(variables, model.domains(), strict=True):
        yield f"constraint x[{variable}] in {{{', '.join(map(str, domain))}}};\n"
    yield from minizinc_constraints(model, [f"x[{variable}]" for variable in variables])
    yield 'solve satisfy;\noutput [show(x), "\\n"];\n'


def minizinc_constraints(model: Model, names: Sequence[str], strength: str = "") -> Iterator[str]:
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


def _outline(instance: Instance) -> tuple[int, int, int, Mapping[int, int]]:
    """How many variables there are, their least and greatest value, and the givens."""
    if has_own_model(type(instance)) and isinstance(instance, Pairwise):
        return instance.variable_count, instance.values[0], instance.values[-1], instance.fixed
    domains = instance.stated.domains
    ends = [domain[end] for domain in domains if domain for end in (0, -1)] or [0]
    fixed = {variable: domain[0] for variable, domain in enumerate(domains) if len(domain) == 1}
    return len(domains), min(ends), max(ends), fixed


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
