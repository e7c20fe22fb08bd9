"""Where an instance's other solutions must lie, given one of them.

Any other solution agrees with the known one on some variables, taken in a fixed order, and then
first differs on the next. So each variable and each of its other values makes one part, and no two
of these share a solution. A part has only placements, which any solver takes as givens.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from queenslab.core.constraints import Constraint
from queenslab.core.model import Integers, Model
from queenslab.errors import PluginError
from queenslab.plugins.part import Placements

_CACHED_LITERALS = 4096


class Branching:
    """It takes the model as stated, which has no hidden variable to tell two solutions apart."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._variables, self._starts = model.variables.tolist(), model.starts.tolist()
        self._tests: list[list[Constraint]] = [[] for _ in self._variables]
        for constraint in model.others:
            for variable in set(constraint.variables):
                self._tests[variable].append(constraint)
        self._struck_by = lru_cache(_CACHED_LITERALS)(self._rivals)

    def parts(self, known: Sequence[int], settled: int) -> Iterator[list[Placements]]:
        """For each variable in turn, the parts that first differ there. Often there are none.

        `known` has the value of each of the instance's variables. It came from a part with
        `settled` placements, and these parts lie inside that one: the order of the variables
        depends only on the placements so far, so it begins with that part's.
        """
        model, starts = self._model, self._starts
        alive, firsts = np.ones(len(model.values), np.bool_), model.starts[:-1]
        closed = np.zeros(len(firsts), np.int64)
        values: list[int | None] = [None] * len(firsts)
        placements: list[tuple[int, int]] = []
        for depth in range(len(firsts)):
            variable = int((np.add.reduceat(alive, firsts, dtype=np.int64) + closed).argmin())
            own, span = self._variables[variable], slice(*starts[variable : variable + 2])
            choices = model.values[span][alive[span]].tolist()
            if (value := known[own]) not in choices:
                raise PluginError(
                    "the problem's checker accepts a solution that its model does not"
                )
            others = (x for x in choices if x != value) if depth >= settled else ()
            yield [[*placements, (own, x)] for x in others if self._fits(values, variable, x)]
            values[variable], closed[variable] = value, len(alive) + 1
            placements.append((own, value))
            alive[self._struck_by(variable, value)] = False

    def _fits(self, values: list[int | None], variable: int, value: int) -> bool:
        values[variable] = value
        return not any(constraint.broken(values) for constraint in self._tests[variable])

    def _rivals(self, variable: int, value: int) -> Integers:
        """The other variables' literals that an all-different rules out beside this placement."""
        model, starts, struck = self._model, self._starts, []
        for place in np.flatnonzero(model.members == variable).tolist():
            after = int(model.scopes.searchsorted(place, "right"))
            scope = slice(*model.scopes[after - 1 : after + 1])
            clashing = value + model.offsets[place] - model.offsets[scope]
            for other, x in zip(model.members[scope].tolist(), clashing.tolist(), strict=True):
                literal = bisect_left(model.values, x, starts[other], starts[other + 1] - 1)
                if other != variable and model.values[literal] == x:
                    struck.append(literal)
        return np.array(struck, np.int64)
