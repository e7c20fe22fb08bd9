"""Where an instance's other solutions must lie, given one of them.

Any other solution agrees with the known one on some variables, taken in a fixed order, and then
first differs on the next. So each variable and each of its other values makes one part, and no two
of these share a solution. A wide variable makes two parts: its lower values, and its higher ones.
Helpers make none.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from queenslab.constraints.constraint import Constraint
from queenslab.core.groups import Integers
from queenslab.core.instance import Instance
from queenslab.errors import PluginError
from queenslab.lowering.groups import all_different_part, without_wide
from queenslab.plugins.subproblem import Placements

_CACHED_LITERALS = 4096


class Branching:
    """The parts of an instance. Without `by_spans`, a wide variable is treated as any other."""

    def __init__(self, instance: Instance, by_spans: bool) -> None:
        folded, helpers = instance.model(), instance.helper_variables()
        listed, self._wide = without_wide(folded)
        self._model = model = all_different_part(listed)
        self._by_spans = by_spans
        self._variables, self._starts = model.variables.tolist(), model.starts.tolist()
        # Not the model's helpers: folding settles one that nothing constrains, and a solver that
        # reads the instance may give it another value.
        self._helpers = [v for v, own in enumerate(self._variables) if own in helpers]
        self._tests: list[list[Constraint]] = [[] for _ in self._variables]
        for constraint in folded.others:
            for variable in set(constraint.variables):
                self._tests[variable].append(constraint)
        self._struck_by = lru_cache(_CACHED_LITERALS)(self._rivals)

    def parts(self, known: Sequence[int], within: Placements) -> Iterator[Iterable[Placements]]:
        """For each variable in turn, the parts that first differ there. Often there are none.

        `known` has the value of each of the instance's variables. It came from the part `within`,
        and these parts lie inside that one: the order of the variables depends only on the
        placements so far, so it begins with that part's.
        """
        model, starts = self._model, self._starts
        alive, firsts = np.ones(len(model.values), np.bool_), model.starts[:-1]
        later, never = len(alive) + 1, 3 * len(alive) + 3
        delays = np.zeros(len(firsts), np.int64)
        delays[list(self._wide)], delays[self._helpers] = later, never
        values: list[int | None] = [None] * len(firsts)
        placements: list[tuple[int, ...]] = []
        for depth in range(len(firsts) - len(self._helpers)):
            variable = int((np.add.reduceat(alive, firsts, dtype=np.int64) + delays).argmin())
            own, span = self._variables[variable], slice(*starts[variable : variable + 2])
            choices = self._wide.get(variable) or model.values[span][alive[span]].tolist()
            if (value := known[own]) not in choices:
                raise PluginError(
                    "the problem's checker accepts a solution that its model does not"
                )
            if depth < len(within):
                first, last = (choices.index(x) for x in (within[depth][1], within[depth][-1]))
                choices = choices[first : last + 1]
            others = self._others(values, variable, choices, value)
            yield ([*placements, (own, *other)] for other in others)
            values[variable], delays[variable] = value, never
            placements.append((own, value))
            alive[self._struck_by(variable, value)] = False

    def _others(
        self, values: list[int | None], variable: int, choices: Sequence[int], value: int
    ) -> Iterator[tuple[int, ...]]:
        """Each other value that may be in a solution, or the first and last of a span of them."""
        if self._by_spans and variable in self._wide:
            place = choices.index(value)
            yield from ((xs[0], xs[-1]) for xs in (choices[:place], choices[place + 1 :]) if xs)
            return
        for other in choices:
            values[variable] = other
            tests = self._tests[variable]
            # A wide one's values are all given, as only then does the listing look at the clock.
            if other != value and (
                variable in self._wide or not any(one.broken(values) for one in tests)
            ):
                yield (other,)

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
