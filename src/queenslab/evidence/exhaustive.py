"""Exhaustive search from the rules alone, so that it shares no fault with the model."""

from collections.abc import Iterator
from dataclasses import dataclass

from queenslab.core.instance import Instance, Solution

ROUTINE_STEPS = 120_000
DISPUTE_STEPS = 20_000_000
"""A step is one look at a rule. Steps, unlike seconds, give the same result on any machine."""

Domains = dict[int, list[int]]


@dataclass(frozen=True)
class Search:
    """`count` is None if it stopped early, having met `at_least` solutions.

    `solution` has passed the checker. `placements` is how many the givens leave open.
    """

    count: int | None = None
    solution: Solution | None = None
    at_least: int = 0
    placements: int | None = None


def search(instance: Instance, steps: int = ROUTINE_STEPS, first_only: bool = False) -> Search:
    if instance.clash():
        return Search(0)
    fixed, conflict = instance.fixed, instance.conflict
    free = [variable for variable in range(instance.variable_count) if variable not in fixed]
    steps -= len(free) * len(instance.values) * (1 + len(fixed) // 2)
    if steps < 0:
        return Search()

    def allowed(variable: int, value: int) -> bool:
        attacked = any(conflict(variable, value, *given) for given in fixed.items())
        return not attacked and not instance.ban(variable, value)

    def branches(domains: Domains) -> Iterator[Domains]:
        """Give the tightest variable each of its values, and yield what the others have left."""
        nonlocal steps
        variable = min(domains, key=lambda v: len(domains[v]))
        for value in domains[variable]:
            chosen[variable] = value
            steps -= sum(map(len, domains.values()))
            yield {
                other: [x for x in values if not conflict(variable, value, other, x)]
                for other, values in domains.items()
                if other != variable
            }

    chosen = dict(fixed)
    count, solution = 0, None
    root = {v: [x for x in instance.values if allowed(v, x)] for v in free}
    placements, path = sum(map(len, root.values())), [iter([root])]
    while path:
        domains = next(path[-1], None)
        if steps < 0 or (first_only and count):
            return Search(None, solution, count, placements)
        if domains is None:
            path.pop()
        elif domains:
            path.append(branches(domains))
        else:
            count += 1
            solution = solution or _checked(instance, chosen)
    return Search(count, solution, placements=placements)


def _checked(instance: Instance, chosen: dict[int, int]) -> Solution:
    solution = instance.solution_from([chosen[variable] for variable in sorted(chosen)])
    if fault := instance.fault(solution):
        raise AssertionError(f"the rules of {instance.problem} and its checker differ: {fault}")
    return solution
