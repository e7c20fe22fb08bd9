"""The problems: their instances and their rules."""

from collections.abc import Mapping
from dataclasses import MISSING, fields

from queenslab.core.instance import Given, Instance, Origin, Solution, Square
from queenslab.errors import InputError, brief, unknown
from queenslab.problems.queens.rules import Queens
from queenslab.problems.sudoku.rules import Sudoku

__all__ = [
    "PROBLEMS",
    "Given",
    "Instance",
    "Origin",
    "Queens",
    "Solution",
    "Square",
    "Sudoku",
    "instance_from_json",
]

PROBLEMS: dict[str, type[Instance]] = {kind.problem: kind for kind in (Queens, Sudoku)}


def instance_from_json(record: object) -> Instance:
    """The instance that a parsed JSON object describes. Its keys are the class's fields."""
    if not isinstance(record, Mapping):
        raise InputError(f'expected an object such as {{"n": 8}}, found {brief(record)}')
    given = dict(record)
    problem = given.pop("problem", Queens.problem)
    if not isinstance(problem, str) or problem not in PROBLEMS:
        raise unknown("problem", problem, PROBLEMS)
    if "problem" not in record and "grid" in given:
        raise InputError('a grid needs "problem": "sudoku"')
    known = {field.name: field for field in fields(PROBLEMS[problem]) if field.init and field.repr}
    for key in given:
        if key not in known:
            raise unknown("key", key, [*known, "problem"])
    for key, field in known.items():
        if field.default is MISSING and key not in given:
            raise InputError(f"a {problem} instance needs the key {key!r}")
    if given.get("origin") is not None:
        given["origin"] = Origin.from_json(given["origin"])
    return PROBLEMS[problem](**given)
