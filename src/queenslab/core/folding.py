"""From what `build` states to the model: the givens go, and so does all that is degenerate.

A variable that folding leaves with one value is no given, and stays in the model.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from queenslab.constraints.all_different import AllDifferent
from queenslab.constraints.builder import KINDS, Builder
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.domains import Domains, TooLargeError, UnsolvableError
from queenslab.constraints.linear import Linear, without_givens
from queenslab.constraints.objective import Objective
from queenslab.core.model import AllDifferentModel, GeneralModel, Stated
from queenslab.errors import DeclinedError
from queenslab.limits import WIDE

MOST_VISITS = 64
"""How often one constraint may narrow spans. Two sums can creep through a range one by one."""


def folded(stated: Builder) -> Stated:
    domains = Domains(stated.domains, WIDE)
    domains.givens = {v: domain[0] for v, domain in enumerate(stated.domains) if len(domain) == 1}
    free = {v: v for v in range(len(domains)) if v not in domains.givens}
    is_basic = all(constraint.kind in KINDS for constraint in stated.constraints)
    is_plain = is_basic and not any(map(domains.is_wide, free))
    try:
        # All narrowing comes first, so that what is kept can be fitted to the final domains.
        left = fitted(narrowed(stated.constraints, domains), domains)
        named = {v for one in (*left, stated.objective) if one for v in one.variables}
        for idle in stated.helpers - named:
            domains.keep(idle, domains.values(idle)[:1])
        return assembled(domains, left, free, stated.helpers, stated.objective, is_plain=is_plain)
    except UnsolvableError:
        return AllDifferentModel.unsolvable(is_plain)
    except TooLargeError as error:
        raise DeclinedError(f"cannot take the givens out of the domains: {error}") from None


def narrowed(constraints: Iterable[Constraint], domains: Domains) -> list[Constraint]:
    """What is left of these constraints, once they have narrowed the domains."""
    left = [kept for one in constraints if (kept := one.folded(domains))]
    wide = set(filter(domains.is_wide, {variable for one in left for variable in one.variables}))
    waiting = deque(n for n, one in enumerate(left) if not wide.isdisjoint(one.variables))
    watching = defaultdict(list)
    for number in waiting:
        for variable in left[number].variables:
            watching[variable].append(number)
    visits, queued, changes = Counter(waiting), set(waiting), Counter[int]()
    while waiting:
        domains.narrowed.clear()
        left[number := waiting.popleft()].narrow_spans(domains)
        queued.remove(number)
        changes.update(domains.narrowed)
        for variable in sorted(domains.narrowed):
            for number in watching[variable] if changes[variable] <= MOST_VISITS else ():
                if number not in queued and visits[number] < MOST_VISITS:
                    visits[number] += 1
                    queued.add(number)
                    waiting.append(number)
    return left


def fitted(constraints: Iterable[Constraint], domains: Domains) -> list[Constraint]:
    return [kept for one in constraints if (kept := one.fitted(domains))]


def holes_of(domains: Domains) -> list[Linear]:
    """A wide range stays a range, so each value that it has lost becomes a constraint."""
    return [
        Linear("linear", (__file__, 0), (variable,), (1,), "!=", hole, (domains.span(variable),))
        for variable, hole in domains.holes()
    ]


def assembled(
    domains: Domains,
    constraints: Sequence[Constraint],
    names: Mapping[int, int],
    helpers: Iterable[int],
    objective: Objective | None,
    **shared: Any,
) -> GeneralModel:
    """The model of the variables in `names`, which has the instance's number for each."""
    number = {variable: place for place, variable in enumerate(names)}
    values = [domains.values(variable) for variable in names]
    constraints = [*constraints, *holes_of(domains)]
    if any(variable != place for variable, place in number.items()):
        renumbered = (tuple(map(number.__getitem__, one.variables)) for one in constraints)
        constraints = [
            replace(x, variables=v) for x, v in zip(constraints, renumbered, strict=True)
        ]
    if objective:
        terms, fixed = without_givens(objective.terms, domains.givens)
        objective = objective.with_terms({number[v]: f for v, f in terms.items()}, fixed)
    return GeneralModel(
        np.fromiter(names.values(), np.int64, len(names)),
        values,
        tuple(one for one in constraints if isinstance(one, AllDifferent)),
        tuple(one for one in constraints if not isinstance(one, AllDifferent)),
        helpers=frozenset(number[v] for v in helpers if v in number and len(domains.values(v)) > 1),
        objective=objective,
        **shared,
    )
