"""Cutting an instance into disjoint parts that hold all its solutions.

A solution has exactly one literal of an exact group, so a part can be replaced by one for each
of those literals. The largest part is cut next, at its tightest group. A part is dropped only
if propagation empties one of its exact groups.
"""

import heapq
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.instance import Instance
from queenslab.core.model import HIDDEN, Integers, Model
from queenslab.errors import DeclinedError, InputError
from queenslab.limits import MAX_CUT_STEPS, MAX_PARTS
from queenslab.lowering.groups import lowered
from queenslab.plugins.part import Placements

_CUTS_FOR_A_PART = 4
"""Where parts die as fast as they are made, cutting on would be the whole search, in Python."""

Path = tuple[int, ...]
"""The literals that were chosen on the way to a part."""


class _State(NamedTuple):
    """Each literal that is still possible, once for each of its groups, and the groups' sizes."""

    literals: Integers
    groups: Integers
    sizes: Integers
    true: NDArray[np.bool_]


def cut(
    instance: Instance, parts: int, progress: Callable[[int], None] = lambda _: None
) -> list[Placements]:
    """About so many parts, and at least one, with the largest first. `progress` gets how many."""
    cutter = _Cutter(_model_of(instance))
    if cutter.root is None:
        return [()]
    turn = count()
    waiting: list[tuple[int, int, Path]] = [(0, next(turn), ())]
    whole: list[Path] = []  # Those with nothing left to choose.
    for _ in range(_CUTS_FOR_A_PART * parts):
        if not waiting or len(waiting) + len(whole) >= parts:
            break
        path = heapq.heappop(waiting)[-1]
        children = cutter.children(path)
        # The last part stays though it is dead, so that the verdict is a solver's, in a study.
        if children is None or not (children or waiting or whole):
            whole.append(path)
        for size, child in children or ():
            heapq.heappush(waiting, (-size, next(turn), child))
        progress(len(waiting) + len(whole))
    return [cutter.placements(path) for path in [*(x[-1] for x in sorted(waiting)), *whole]]


def _model_of(instance: Instance) -> Model:
    model = instance.model()
    try:
        return lowered(model, instance)
    except DeclinedError:  # Fewer constraints only leave more dead parts in.
        return lowered(replace(model, others=()), instance)


class _Cutter:
    def __init__(self, model: Model) -> None:
        groups = model.groups
        sizes = np.diff(groups.starts)
        self._exact, self._values = groups.exact, model.values
        self._variables = np.repeat(model.variables, np.diff(model.starts))
        self._visible = np.flatnonzero(model.variables != HIDDEN)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        self._may_cut = groups.exact.copy()
        self._may_cut[owners[self._variables[groups.literals] == HIDDEN]] = False
        # Whole numbers, so that every machine adds them up alike and makes the same cut.
        self._logs = np.rint(256 * np.log2(np.arange(sizes.max(initial=0) + 1).clip(1))).astype(int)
        self._steps = 0
        nothing = np.zeros(len(model.values), np.bool_)
        self.root = self._propagated(_State(groups.literals, owners, sizes, nothing), ())

    def children(self, path: Path) -> list[tuple[int, Path]] | None:
        """Those that live, each with the logarithm of its size. None if it cannot be cut."""
        state = self.root and self._propagated(self.root, path)
        assert state
        open_groups = np.flatnonzero(self._may_cut & (state.sizes > 1))
        if not len(open_groups):
            return None
        tightest = open_groups[state.sizes[open_groups].argmin()]
        choices = state.literals[state.groups == tightest].tolist()
        self._steps += len(choices) * len(state.literals)
        if len(choices) > MAX_PARTS or self._steps > MAX_CUT_STEPS:
            advice = "ask for fewer parts" if path else "solve it whole"
            raise InputError(f"--split: the instance is too large to cut so; {advice}")
        return [
            (int(self._logs[child.sizes[self._visible]].sum()), (*path, literal))
            for literal in choices
            if (child := self._propagated(state, (literal,)))
        ]

    def placements(self, path: Path) -> Placements:
        return [(int(self._variables[x]), int(self._values[x])) for x in path]

    def _propagated(self, state: _State, chosen: Path) -> _State | None:
        """With these literals true, and all that they force. None if that is impossible."""
        literals, groups, true = state.literals, state.groups, state.true.copy()
        true[list(chosen)] = True
        while True:
            is_true = true[literals]
            held = np.bincount(groups[is_true], minlength=len(self._exact))
            struck = np.zeros_like(true)
            struck[literals[(held > 0)[groups] & ~is_true]] = True
            kept = ~struck[literals]
            literals, groups = literals[kept], groups[kept]
            sizes = np.bincount(groups, minlength=len(self._exact))
            if (held > 1).any() or (self._exact & (sizes == 0)).any():
                return None
            forced = self._exact & (sizes == 1) & (held == 0)
            if not forced.any():
                return _State(literals, groups, sizes, true)
            true[literals[forced[groups]]] = True
