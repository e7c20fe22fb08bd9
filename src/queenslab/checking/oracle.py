"""Exhaustive search by the rules as stated, so that it shares no fault with a solver's model."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

from queenslab.core.constraints import Constraint
from queenslab.core.instance import Instance, Pairwise, Solution, fault_in, has_own_model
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

    `solution` has passed the checker. `placements` is how many the givens leave open.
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
    if isinstance(instance, Pairwise) and has_own_model(type(instance)):
        assert not settled
        return _enumerate(instance, _ByPairs(instance, steps), first_only)
    return _enumerate(instance, _ByConstraints(instance, steps, settled), first_only)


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
        self._stated, self.steps, self._settled = instance.stated, steps, settled
        self._chosen: list[Any] = [None] * len(self._stated.domains)
        self._on = instance.stated.constraints_by_variable()

    def root(self) -> Domains | None:
        self.steps -= sum(map(len, self._stated.domains))
        constraints = self._stated.constraints
        if self.steps < 0 or any(one.broken(self._chosen) for one in constraints):
            return None
        domains = dict(enumerate(map(list, self._stated.domains)))
        if self._settled:
            variable, value = self._settled
            domains[variable] = [x for x in domains[variable] if x == value]
        return self._narrowed(domains, [one for one in constraints if len({*one.variables}) == 1])

    def branches(self, variable: int, domains: Domains) -> Iterator[Domains]:
        for value in domains[variable]:
            self._chosen[variable] = value
            self.steps -= len(domains)
            others = {other: values for other, values in domains.items() if other != variable}
            yield self._narrowed(others, self._on[variable])
        self._chosen[variable] = None

    def _narrowed(self, domains: Domains, constraints: list[Constraint]) -> Domains:
        """A constraint is exact on its last open variable, so none is broken at a leaf."""
        chosen = self._chosen
        for constraint in constraints:
            for variable in domains.keys() & constraint.variables:
                self.steps -= len(domains[variable]) * len(constraint.variables) // 2
                if self.steps < 0:
                    return domains
                kept = []
                for value in domains[variable]:
                    chosen[variable] = value
                    if not constraint.broken(chosen):
                        kept.append(value)
                domains[variable], chosen[variable] = kept, None
        return domains

    def solution(self) -> Solution:
        return list(self._chosen)


def _enumerate(
    instance: Instance, rules: _ByPairs | _ByConstraints, first_only: bool = False
) -> Enumeration:
    if (root := rules.root()) is None:
        return Enumeration(None if rules.steps < 0 else 0)
    checks_each = _has_own_checker(instance)
    count, solution = 0, None
    placements, path = sum(map(len, root.values())), [iter([root])]
    while path:
        domains = next(path[-1], None)
        if rules.steps < 0 or (first_only and count):
            return Enumeration(None, solution, count, placements)
        if domains is None:
            path.pop()
        elif domains:
            tightest = min(domains, key=lambda v: len(domains[v]))
            path.append(rules.branches(tightest, domains))
        elif (count := count + 1) == 1 or checks_each:
            found = rules.solution()
            if fault := fault_in(instance, found):
                allowed = "`conflict` and `ban` allow" if isinstance(rules, _ByPairs) else None
                evidence = f"{allowed} a list that is no solution: {fault}" if allowed else fault
                return Enumeration(mismatch=Mismatch(evidence, found))
            solution = solution or found
    return Enumeration(count, solution, placements=placements)


def _has_own_checker(instance: Instance) -> bool:
    return type(instance).fault is not Instance.fault and not has_own_model(type(instance))


def mismatch_in(instance: Instance, found: Enumeration) -> Mismatch | None:
    """Hold a problem's optional parts to its `build`, or their mistakes would convict solvers."""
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
    if prod(map(len, stated.domains)) > MOST_LISTS:
        return None

    def passes(values: list[int]) -> bool:
        try:
            return not instance.fault(values)
        except Exception:  # It may count on a constraint.
            return False

    with redirect_stdout(sys.stderr):
        return next(filter(stated.fault, filter(passes, map(list, product(*stated.domains)))), None)
