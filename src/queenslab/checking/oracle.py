"""Exhaustive search by the rules as stated, so that it shares no fault with a solver's model."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import product
from math import inf, prod
from typing import Any, NamedTuple

from queenslab.constraints.constraint import Constraint
from queenslab.constraints.objective import sign_of
from queenslab.core.instance import Instance, Pairwise, Solution
from queenslab.errors import call_plugin, place_of

ROUTINE_STEPS = 120_000
DISPUTE_STEPS = 20_000_000
"""A step is one look at a rule. Steps, unlike seconds, give the same result on any machine."""
MOST_LISTS = 50_000
"""Up to this many lists of values are each put to a problem's own checker."""

Domains = dict[int, list[int]]
Placement = tuple[int, int]
"""A variable and its value."""


class Mismatch(NamedTuple):
    """How two parts of a problem contradict each other, and the list of values that shows it."""

    evidence: str
    solution: Solution | None = None


@dataclass(frozen=True)
class Enumeration:
    """`count` is None if it stopped early, having met `at_least` solutions.

    `solution` has passed the checker, and is the best that it met. `placements` is how many the
    givens leave open.
    """

    count: int | None = None
    solution: Solution | None = None
    at_least: int = 0
    placements: int | None = None
    mismatch: Mismatch | None = None


def search(
    instance: Instance,
    steps: int = ROUTINE_STEPS,
    first_only: bool = False,
    settled: Placement | None = None,
) -> Enumeration:
    """With a placement that is `settled`, it meets only the solutions that have it."""
    return _enumerate(instance, _ByConstraints(instance, steps, settled), first_only)


def solutions_met(instance: Instance) -> tuple[list[Any], bool]:
    """The solutions that a routine search meets, and whether those are all."""
    met: list[Any] = []
    found = _enumerate(instance, _ByConstraints(instance, ROUTINE_STEPS, None), met=met)
    return met, found.count is not None


class _ByPairs:
    def __init__(self, instance: Pairwise, steps: int) -> None:
        self._instance, self.steps = instance, steps
        self._chosen = dict(instance.fixed)

    def root(self) -> Domains | None:
        """The open variables with their values, or None if the search ends before it starts."""
        instance, fixed = self._instance, self._instance.fixed
        if instance.clash():
            return None
        free = [variable for variable in range(instance.variable_count) if variable not in fixed]
        self.steps -= len(free) * len(instance.values) * (1 + len(fixed) // 2)
        if self.steps < 0:
            return None
        return {v: [x for x in instance.values if not is_closed(instance, v, x)] for v in free}

    def branches(self, variable: int, domains: Domains) -> Iterator[Domains]:
        """Give the variable each of its values, and yield what the others have left."""
        conflict = self._instance.conflict
        for value in domains[variable]:
            self._chosen[variable] = value
            self.steps -= sum(map(len, domains.values()))
            yield {
                other: [x for x in values if not conflict(variable, value, other, x)]
                for other, values in domains.items()
                if other != variable
            }

    def solution(self) -> Solution:
        return self._instance.solution_from([x for _, x in sorted(self._chosen.items())])


def is_closed(instance: Pairwise, variable: int, value: int) -> bool:
    """Whether the givens rule out this value of an open variable."""
    attacked = any(instance.conflict(variable, value, *given) for given in instance.fixed.items())
    return attacked or bool(instance.ban(variable, value))


class _ByConstraints:
    """As `_ByPairs`, from what `build` states."""

    def __init__(self, instance: Instance, steps: int, settled: Placement | None) -> None:
        self._instance, self.steps, self._settled = instance, steps, settled

    def root(self) -> Domains | None:
        self.steps -= 2 * sum(map(len, self._instance.possible_values()))
        if self.steps < 0:
            return None
        stated = self._instance.stated
        self._chosen: list[Any] = [None] * len(stated.domains)
        self._on = stated.constraints_by_variable()
        domains = dict(enumerate(map(list, stated.domains)))
        if self._settled:
            variable, value = self._settled
            domains[variable] = [x for x in domains[variable] if x == value]
        self._narrow(domains, [one for one in stated.constraints if len({*one.variables}) == 1])
        placed = {variable for variable, values in domains.items() if len(values) == 1}
        for variable in placed:
            [self._chosen[variable]] = domains.pop(variable)
        if self.steps < 0 or any(one.broken(self._chosen) for one in stated.constraints):
            return None
        self._narrow(domains, [x for x in stated.constraints if not placed.isdisjoint(x.variables)])
        return domains

    def branches(self, variable: int, domains: Domains) -> Iterator[Domains]:
        for value in domains[variable]:
            self._chosen[variable] = value
            self.steps -= len(domains)
            others = {other: values for other, values in domains.items() if other != variable}
            self._narrow(others, self._on[variable])
            yield others
        self._chosen[variable] = None

    def _narrow(self, domains: Domains, constraints: list[Constraint]) -> None:
        """A constraint is exact on its last open variable, so none is broken at a leaf."""
        for constraint in constraints:
            size = sum(len(domains[v]) for v in domains.keys() & constraint.variables)
            self.steps -= int(size * constraint.survivor_cost)
            if self.steps < 0:
                return
            domains.update(constraint.survivors(self._chosen, domains) if size else {})

    def solution(self) -> Solution:
        return self._instance.solution_from(self._chosen)


def _enumerate(
    instance: Instance,
    rules: _ByPairs | _ByConstraints,
    first_only: bool = False,
    met: list[Any] | None = None,
) -> Enumeration:
    if (root := rules.root()) is None:
        return Enumeration(None if rules.steps < 0 else 0)
    checks_each, has_helpers = _has_own_checker(instance), bool(instance.helper_variables())
    optimises = isinstance(rules, _ByConstraints) and instance.objective_sense() is not None
    keys: set[object] = set()
    least = inf
    placements, path, solution = sum(map(len, root.values())), [iter([root])], None
    while path:
        domains = next(path[-1], None)
        if rules.steps < 0 or (first_only and keys):
            return Enumeration(None, solution, len(keys), placements)
        if domains is None:
            path.pop()
        elif domains:
            tightest = min(domains, key=lambda v: len(domains[v]))
            path.append(rules.branches(tightest, domains))
        else:
            found = rules.solution()
            if met is not None:
                met.append(found)
            cost = cost_of(instance, found) if optimises else 0
            if (checks_each or cost < least) and (fault := instance.solution_fault(found)):
                allowed = "`conflict` and `ban` allow" if isinstance(rules, _ByPairs) else None
                evidence = f"{allowed} a list that is no solution: {fault}" if allowed else fault
                return Enumeration(mismatch=Mismatch(evidence, found))
            keys.add(instance.solution_key(found) if has_helpers else len(keys))
            if cost < least:
                solution, least = found, cost
    return Enumeration(len(keys), solution, placements=placements)


def cost_of(instance: Instance, solution: Solution) -> int:
    """Its objective, negated if that is maximised. With no objective, all solutions cost 0."""
    sense = instance.objective_sense()
    return sign_of(sense) * instance.objective_of(solution) if sense else 0


def _has_own_checker(instance: Instance) -> bool:
    return type(instance).fault is not Instance.fault


def mismatch_in(instance: Instance, found: Enumeration) -> Mismatch | None:
    """Hold a problem's optional parts to its `build`, or their mistakes would convict solvers."""
    if instance.why_only_optimised():
        return None
    if _has_own_checker(instance) and (lost := _lost_solution(instance)):
        passes = f"`fault` ({place_of(instance.fault)}) passes a list that `build` rules out"
        return Mismatch(f"{passes}: {instance.stated.fault(lost)}", lost)
    if found.solution and (reason := call_plugin(instance.clash) or call_plugin(instance.dead_end)):
        return Mismatch(f'it has a solution, yet is said to have none: "{reason}"', found.solution)
    if found.count is None:
        return None
    images = call_plugin(instance.symmetries).items()
    others = {f'its image "{name}" has': search(image) for name, image in images}
    if isinstance(instance, Pairwise):
        others["`conflict` and `ban` allow"] = _enumerate(
            instance, _ByPairs(instance, ROUTINE_STEPS)
        )
    for has, other in others.items():
        if other.count not in (None, found.count):
            return Mismatch(
                f"the solutions number {found.count:,} by `build`, but {has} {other.count:,}"
            )
    return next((other.mismatch for other in others.values() if other.mismatch), None)


def _lost_solution(instance: Instance) -> list[int] | None:
    """A list that the checker passes and the model does not, if there are few enough to try."""
    stated = instance.stated
    if not 0 < prod(map(len, stated.domains)) <= MOST_LISTS:  # `product` lists every range.
        return None

    def passes(values: list[int]) -> bool:
        try:
            return not instance.fault(values)
        except Exception:  # It may count on a constraint.
            return False

    with redirect_stdout(sys.stderr):
        passed = list(filter(passes, map(list, product(*stated.domains))))
    # The checker may pass over the helpers, so only one of their settings need be right.
    kept = {instance.solution_key(values) for values in passed if not stated.fault(values)}
    return next((values for values in passed if instance.solution_key(values) not in kept), None)
