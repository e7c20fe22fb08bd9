"""Cutting an instance into disjoint parts that hold all its solutions.

A solution has exactly one literal of an exact group, so a part can be replaced by one for each
of those literals. The largest part is cut next, at its tightest group. A part is dropped only
if propagation empties one of its exact groups. No cut goes by a helper, so that counts add up.
If that gives too few parts, the widest range is shared out too.
"""

import heapq
from collections.abc import Callable
from itertools import count
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from queenslab.core.groups import Integers
from queenslab.core.instance import Instance
from queenslab.core.model import Grouped, Stated
from queenslab.errors import DeclinedError, InputError
from queenslab.limits import MAX_CUT_STEPS, MAX_PARTS
from queenslab.lowering.groups import all_different_part, lowered, without_wide
from queenslab.plugins.subproblem import Placements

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
    listed, wide = without_wide(instance.model())
    made = _cut(_Cutter(_as_groups(listed)), parts, progress)
    ranges = [(xs, int(listed.variables[v])) for v, xs in wide.items() if v not in listed.helpers]
    if not ranges or (pieces := parts // len(made)) < 2:
        return made
    values, variable = max(ranges, key=lambda one: len(one[0]))
    size = ceil(len(values) / pieces)
    spans = (values[start : start + size] for start in range(0, len(values), size))
    return [[*placements, (variable, xs[0], xs[-1])] for xs in spans for placements in made]


def _cut(cutter: "_Cutter", parts: int, progress: Callable[[int], None]) -> list[Placements]:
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


def _as_groups(model: Stated) -> Grouped:
    try:
        return lowered(model)
    except DeclinedError:  # Fewer constraints only leave more dead parts in.
        return all_different_part(model)


class _Cutter:
    def __init__(self, model: Grouped) -> None:
        groups = model.groups
        sizes = np.diff(groups.starts)
        self._exact, self._values = groups.exact, model.values
        self._variables = np.repeat(model.variables, np.diff(model.starts))
        self._visible = np.array(model.shown, np.int64)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        self._may_cut = groups.exact.copy()
        is_shown = np.isin(np.arange(len(model.variables)), self._visible)
        self._may_cut[owners[~np.repeat(is_shown, np.diff(model.starts))[groups.literals]]] = False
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
