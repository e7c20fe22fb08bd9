"""Holding a named model to its problem, by an exhaustive search of each."""

from math import inf
from typing import Any, NamedTuple

from queenslab.checking.oracle import Mismatch, cost_of, solutions_met
from queenslab.core.instance import Instance, Solution
from queenslab.errors import brief
from queenslab.plugins.models import ModelInfo, Remodelled, remodelled

Key = tuple[int, ...]


class Trial(NamedTuple):
    """`finished` says that all the model's solutions were met."""

    finished: bool
    mismatch: Mismatch | None


def try_model(instance: Instance, info: ModelInfo, witness: Solution | None = None) -> Trial:
    """Look for a solution that the model admits falsely, counts twice or loses.

    `witness` is a checked solution, which the search of a large instance might not meet.
    """
    model = remodelled(instance, info)
    settings, finished = solutions_met(model)
    for values in settings:
        if fault := model.decoding_fault(values):
            return Trial(finished, Mismatch(fault, model.decoded_if_it_can(values)))
    decoded = [model.decoded(list(values)) for values in settings]
    mismatch = _miscount(model, settings, decoded) if info.keeps_count else None
    if finished and not mismatch:
        true = [*solutions_met(instance)[0], *([witness] if witness else [])]
        mismatch = _loss(instance, true, decoded, info.keeps_count)
    return Trial(finished, mismatch)


def _miscount(model: Remodelled, settings: list[Any], decoded: list[Solution]) -> Mismatch | None:
    """What a solver counts must answer one to one to the problem's solutions."""
    counted_as: dict[Key, Key] = {}
    stands_for: dict[Key, Key] = {}
    for values, solution in zip(settings, decoded, strict=True):
        own, key = model.solution_key(values), model.whole.solution_key(solution)
        if counted_as.setdefault(key, own) != own:
            return Mismatch(
                f"it counts this solution twice, as {brief(list(counted_as[key]))} and "
                f"{brief(list(own))}; make what its decoding ignores with helper=True",
                solution,
            )
        if stands_for.setdefault(own, key) != key:
            evidence = "it counts this solution and another as one, as only its helpers differ"
            return Mismatch(evidence, solution)
    return None


def _loss(
    instance: Instance, true: list[Solution], kept: list[Solution], keeps_count: bool
) -> Mismatch | None:
    keys = set(map(instance.solution_key, kept))
    least = min((cost_of(instance, solution) for solution in kept), default=inf)
    for solution in true:
        if cost_of(instance, solution) < least:
            left = "has none as good" if kept else "has none at all"
        elif keeps_count and instance.solution_key(solution) not in keys:
            left = "does not say keeps_count=False"
        else:
            continue
        return Mismatch(f"it loses this solution, which passes the checker, and {left}", solution)
    return None
