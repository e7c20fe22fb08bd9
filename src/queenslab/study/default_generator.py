"""Choosing a generator when the user names none, and doing without if the problem has none."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any

from queenslab.core.fields import own_fields
from queenslab.core.instance import Instance
from queenslab.core.parameters import Parameter, Values
from queenslab.errors import InputError, setting, unknown
from queenslab.limits import MAX_GRID_CELLS
from queenslab.plugins import problems as known


class Fields:
    """Instances of a problem with no generator: one for each mix of its fields' values."""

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
    """The problem that is named or that the plugins hold, unless it is the default one."""
    found = [named] if named else known.used_problems()
    if len(found) > 1:
        raise InputError(f"choose with {setting('problem')}: {' or '.join(found)}")
    return next((name for name in found if name != known.default_problem()), None)


def problem_of_fields(named: str | None) -> str | None:
    """The `own_problem`, if it has no generator."""
    problem = own_problem(named)
    return problem if problem and not _generators_of(problem) else None


def generator_for(named: str | None, problem: str | None) -> str:
    """The generator to use: the one named, or else the only one of the problem or the plugins."""
    if named:
        return named
    offered = _generators_of(problem) if problem else known.used_generators()
    if (default := known.default_generator()) in offered:
        return default
    if len(offered) > 1:
        raise InputError(f"choose with {setting('generator')}: {' or '.join(offered)}")
    if not offered and known.used_problems():
        raise InputError(
            f"the plugins have no @queenslab.generator; name one with {setting('generator')}"
        )
    return next(iter(offered), default)


def _generators_of(problem: str) -> list[str]:
    """The generators that may make this problem, which includes any that does not say."""
    known.find_problem(problem)
    made = {name: one.makes and one.makes.problem for name, one in known.generators().items()}
    return [name for name in made if made[name] in (problem, None)]
