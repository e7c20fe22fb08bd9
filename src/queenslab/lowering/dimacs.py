"""An instance as a DIMACS file."""

from collections.abc import Iterator

from queenslab.core.instance import Instance
from queenslab.core.model import HIDDEN
from queenslab.errors import InputError, call_plugin
from queenslab.limits import MAX_DIMACS_CLAUSES
from queenslab.lowering.cnf import dimacs_lines, more_pairwise_clauses_than
from queenslab.lowering.groups import lowered


def write_dimacs(instance: Instance) -> Iterator[str]:
    """Pairwise clauses, under comments that say what each variable means."""
    model = lowered(instance.model())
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


def _name(instance: Instance, variable: int) -> str:
    """On one line, so that it stays in its comment."""
    return " ".join(str(call_plugin(instance.variable_name, variable)).split())
