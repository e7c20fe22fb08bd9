"""What makes the instances when no file holds them, and the user names no generator."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any

from queenslab.core.fields import own_fields
from queenslab.core.instance import Instance
from queenslab.core.parameters import Parameter, Values
from queenslab.errors import InputError, unknown
from queenslab.limits import MAX_GRID_CELLS
from queenslab.plugins import problems as known


class Fields:
    """An instance for each mix of the values, which are those of the problem's own fields."""

    def __init__(self, problem: str, params: Mapping[str, Values]) -> None:
        kinds = own_fields(known.find_problem(problem))
        plain = {name: kind for name, kind in kinds.items() if kind in (int, float, str, bool)}
        for name in params.keys() - plain.keys():
            error = unknown("number or word among its fields", name, plain)
            raise InputError(f"{problem}: {error}")
        self.problem = problem
        self.lists = {name: Parameter(name, plain[name]).values(x) for name, x in params.items()}
        if prod(map(len, self.lists.values())) > MAX_GRID_CELLS:
            raise InputError(f"too many mixes of values; the limit is {MAX_GRID_CELLS:,}")

    def __iter__(self) -> Iterator[Instance]:
        for values in product(*self.lists.values()):
            record: dict[str, Any] = dict(zip(self.lists, values, strict=True))
            others = {name: value for name, value in record.items() if name != "n"}
            origin = {"params": others} if others else None
            yield known.instance_from_json(record | {"problem": self.problem, "origin": origin})


def own_problem(named: str | None) -> str | None:
    """The problem that is named or that the plugins hold, where a typed board cannot be meant."""
    found = [named] if named else known.used_problems()
    if len(found) > 1:
        raise InputError(f"choose with --problem: {' or '.join(found)}")
    return next((name for name in found if name not in known.built_in().FIRST_PROBLEMS), None)


def problem_of_fields(named: str | None) -> str | None:
    """The `own_problem`, if it has no generator."""
    problem = own_problem(named)
    return problem if problem and not _generators_of(problem) else None


def generator_for(named: str | None, problem: str | None) -> str:
    """With none named it is the plugins' or the problem's, if there is just one."""
    if named:
        return named
    offered = _generators_of(problem) if problem else known.used_generators()
    if (default := str(known.built_in().DEFAULT_GENERATOR)) in offered:
        return default
    if len(offered) > 1:
        raise InputError(f"choose with --generator: {' or '.join(offered)}")
    if not offered and known.used_problems():
        raise InputError("the plugins have no @queenslab.generator; name one with --generator")
    return next(iter(offered), default)


def _generators_of(problem: str) -> list[str]:
    """A user's generator that does not say what it makes may make anything."""
    known.find_problem(problem)
    made = {name: one.makes and one.makes.problem for name, one in known.generators().items()}
    return [name for name in made if made[name] in (problem, None)]
