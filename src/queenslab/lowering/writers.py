"""The model for other tools: DIMACS and MiniZinc. Neither is read back."""

from collections.abc import Iterator

from queenslab.core.instance import Instance
from queenslab.errors import InputError
from queenslab.limits import MAX_DIMACS_CLAUSES
from queenslab.lowering.cnf import dimacs_lines, more_pairwise_clauses_than


def write_dimacs(instance: Instance) -> Iterator[str]:
    """Pairwise clauses, under comments that say what each variable means."""
    model = instance.model()
    if more_pairwise_clauses_than(MAX_DIMACS_CLAUSES, model):
        raise InputError(f"it would take too many clauses; the limit is {MAX_DIMACS_CLAUSES:,}")
    yield f"c {instance.problem} {instance.id}\n"
    meanings = (
        f"{instance.variable_name(variable)} = {value}"
        for variable, domain in zip(model.variables.tolist(), model.domains(), strict=True)
        for value in domain
    )
    yield from (f"c {number}: {meaning}\n" for number, meaning in enumerate(meanings, 1))
    yield from dimacs_lines(model)


def write_minizinc(instance: Instance) -> Iterator[str]:
    """A whole model. It prints every variable's value, givens too."""
    model = instance.model()
    variables, values = model.variables.tolist(), instance.values
    yield f"% {instance.problem} {instance.id}; x[0] is {instance.variable_name(0)}\n"
    yield 'include "all_different.mzn";\n'
    yield f"array[0..{instance.variable_count - 1}] of var {values[0]}..{values[-1]}: x;\n"
    for variable, value in instance.fixed.items():
        yield f"constraint x[{variable}] = {value};\n"
    for variable, domain in zip(variables, model.domains(), strict=True):
        yield f"constraint x[{variable}] in {{{', '.join(map(str, domain))}}};\n"
    for members, offsets in model.constraints():
        if len(members) > 1:
            terms = (
                f"x[{variables[member]}]" + (f"{offset:+}" if offset else "")
                for member, offset in zip(members, offsets, strict=True)
            )
            yield f"constraint all_different([{', '.join(terms)}]);\n"
    yield 'solve satisfy;\noutput [show(x), "\\n"];\n'
