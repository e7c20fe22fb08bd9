"""A user's encoding: loading it, and testing it on its truth table."""

import operator
import random
from itertools import islice
from typing import Any

from pysat.solvers import Solver as Library

from queenslab.errors import PluginError, brief, place_of, running_plugin
from queenslab.lowering.cnf import Clause, NewVariable, Numbering
from queenslab.plugins.loader import load_function

TESTED_FIRST = range(2, 34)
MOST_CLAUSES = 10_000
"""For one group, beyond ten for each pair. More is taken for an endless loop."""


class OwnEncoding:
    def __init__(self, file: str) -> None:
        self._function, self.digest = load_function(file, "at_most_one", "literals", "new_variable")
        self._tested: set[int] = set()
        for size in TESTED_FIRST:
            self.test(size)

    def __call__(self, literals: list[int], new_variable: NewVariable) -> list[Clause]:
        """Lists are copied, as the function may change its argument or yield one list again."""
        most = MOST_CLAUSES + 5 * len(literals) ** 2
        with running_plugin(self._function):
            given = self._function(list(literals), new_variable)
            if given is None:
                raise PluginError(self._at("it returns None; it should yield clauses"))
            clauses = [self._clause(literals, x) for x in islice(given, most + 1)]
        if len(clauses) > most:
            raise PluginError(self._at(f"over {most:,} clauses for {len(literals)} literals"))
        return clauses

    def _clause(self, literals: list[int], given: Any) -> Clause:
        try:
            return list(map(operator.index, given))
        except TypeError:
            raise self._malformed(literals, given) from None

    def test(self, size: int) -> None:
        """The whole truth table, with one question for all the rows that start alike."""
        if size in self._tested:
            return
        # In a formula, a group's variables are neither consecutive nor in order.
        literals = random.Random(size).sample(range(1, 3 * size), size)
        numbering = Numbering(3 * size)
        clauses = self(literals, numbering)
        known = {*literals, *range(3 * size + 1, numbering.top + 1)}
        for clause in clauses:
            if not known.issuperset(map(abs, clause)):
                raise self._malformed(literals, clause)
        with Library("minisat22", bootstrap_with=clauses) as engine:
            for true in 0, *literals:
                row = [x if x == true else -x for x in literals]
                if not engine.solve(row):
                    raise PluginError(self._wrong(literals, set(row), allows=False))
            for place, first in enumerate(literals[:-1]):
                another = numbering()
                engine.add_clause([-another, *literals[place + 1 :]])
                if engine.solve([first, another]):
                    raise PluginError(self._wrong(literals, set(engine.get_model()), allows=True))
        self._tested.add(size)

    def _malformed(self, literals: list[int], clause: object) -> PluginError:
        return PluginError(
            self._at(
                f"for the literals {brief(literals)} it yields {brief(clause)}; a clause is a "
                "list of those literals and of new variables, or their negations"
            )
        )

    def _wrong(self, literals: list[int], values: set[int], allows: bool) -> str:
        row = " ".join(str(int(literal in values)) for literal in literals)
        true = [f"literals[{place}]" for place, x in enumerate(literals) if x in values]
        which = " and ".join(true) + (" are" if allows else " alone is") if true else "none is"
        return self._at(
            f"it is wrong for {len(literals)} literals: it {'allows' if allows else 'forbids'} "
            f"the assignment {row}, in which {which} true"
        )

    def _at(self, mistake: str) -> str:
        return f"{place_of(self._function)}: at_most_one: {mistake}"
