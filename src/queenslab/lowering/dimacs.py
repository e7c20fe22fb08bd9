"""An instance as a DIMACS file, with one solution for each of the instance's."""

from collections.abc import Iterable, Iterator
from itertools import chain

from queenslab.core.instance import Instance
from queenslab.core.model import AllDifferentModel
from queenslab.errors import InputError, call_plugin
from queenslab.limits import MAX_DIMACS_CLAUSES
from queenslab.lowering.clauses import FORM, Encoder
from queenslab.lowering.cnf import (
    MOST_PAIRWISE_CLAUSES,
    Clause,
    Numbering,
    clause_line,
    commander,
    dimacs_header,
    pair_count,
    pairwise,
)
from queenslab.lowering.decomposition import decomposed
from queenslab.lowering.views import DIRECT, ORDER


def write_dimacs(instance: Instance) -> Iterator[str]:
    """Clauses under comments that say what the variables mean, line by line: they may be many."""
    model = decomposed(instance.model(), FORM)
    if isinstance(model, AllDifferentModel):  # The groups of a huge one would take a gigabyte.
        _require_few(pair_count(model.starts))
    encoder = Encoder(model, determined=True)
    groups, others = encoder.encoded()
    top, pairs = encoder.cnf.new.top, pair_count(groups.starts) + int(groups.exact.sum())
    is_large = bool(model.others) and pairs > MOST_PAIRWISE_CLAUSES

    def of_groups(numbering: Numbering) -> Iterator[Clause]:
        for literals, exact in groups:
            yield from [literals] * exact
            yield from (commander if is_large else pairwise)(literals, numbering)

    numbering = Numbering(top)
    count = len(others) + (sum(1 for _ in of_groups(numbering)) if is_large else pairs)
    _require_few(count)
    yield f"c {instance.problem} {instance.id}\n"
    told = set()
    for literal, meaning in _meanings(instance, encoder):
        told.add(abs(literal))
        yield f"c {literal}: {meaning}\n"
    if len(told) < numbering.top:
        yield "c The other variables are hidden: these determine them.\n"
    if model.helpers:
        first_views = (next(iter(encoder.views.made[v].values())) for v in model.shown)
        yield "c p show " + clause_line(sorted(x for view in first_views for x in view if x > 0))
    yield dimacs_header(numbering.top, count)
    yield from map(clause_line, chain(of_groups(Numbering(top)), others))


def _require_few(clauses: int) -> None:
    if clauses > MAX_DIMACS_CLAUSES:
        raise InputError(f"it would take too many clauses; the limit is {MAX_DIMACS_CLAUSES:,}")


def _meanings(instance: Instance, encoder: Encoder) -> Iterator[tuple[int, str]]:
    """Each literal of the instance's variables, with what it says."""
    model, views = encoder.model, encoder.views
    names = model.variables[: model.real].tolist()
    last = {named: variable for variable, named in enumerate(names)}
    for variable, named in enumerate(names):
        # On one line, so that it stays in its comment.
        name = " ".join(str(call_plugin(instance.variable_name, named)).split())
        values = views.domains[variable]
        if named in model.splits:
            least, step = model.splits[named]
            bit = [views.literals(variable)[1]] if 1 in values else []
            yield from _bits(name, least, step << last[named] - variable, bit)
            continue
        for view, literals in views.made[variable].items():
            if view == DIRECT:
                yield from zip(literals, (f"{name} = {x}" for x in values), strict=True)
            elif view == ORDER:
                yield -literals[0], f"{name} = {values[0]}"
                yield from zip(literals, (f"{name} >= {x}" for x in values[1:]), strict=True)
            else:
                yield from _bits(name, values[0], views.step(variable), literals)


def _bits(name: str, least: int, step: int, bits: Iterable[int]) -> Iterator[tuple[int, str]]:
    for place, bit in enumerate(bits):
        yield bit, f"adds {step << place} to {name}, which starts at {least}"
