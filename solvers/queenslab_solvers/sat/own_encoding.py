"""A user's encoding: loading it, and testing it on its truth table."""

import random
from collections.abc import Callable, Iterator
from itertools import combinations, islice

from pysat.solvers import Solver as Library

from queenslab.errors import PluginError, brief, place_of, running_plugin
from queenslab.lowering.cnf import Clause
from queenslab.plugins.loader import load_function
from queenslab_solvers.sat.encodings import NewVariable, Numbering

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
            clauses = [x.copy() if type(x) is list else x for x in islice(given, most + 1)]
        if len(clauses) > most:
            raise PluginError(self._at(f"over {most:,} clauses for {len(literals)} literals"))
        return clauses

    def test(self, size: int, check_time: Callable[[], None] = lambda: None) -> None:
        """The whole truth table: what refuses every two true literals also refuses more."""
        if size in self._tested:
            return
        # In a formula, a group's variables are neither consecutive nor in order.
        literals = random.Random(size).sample(range(1, 3 * size), size)
        numbering = Numbering(3 * size)
        clauses = self(literals, numbering)
        known = {*literals, *range(3 * size + 1, numbering.top + 1)}
        for clause in clauses:
            whole = isinstance(clause, list | tuple) and all(type(x) is int for x in clause)
            if not whole or not known.issuperset(map(abs, clause)):
                raise PluginError(
                    self._at(
                        f"for the literals {brief(literals)} it yields {brief(clause)}; a clause "
                        "is a list of those literals and of new variables, or their negations"
                    )
                )
        with Library("minisat22", bootstrap_with=clauses) as engine:
            for true, assumed in _rows(literals):
                check_time()
                if engine.solve(assumed) != (len(true) < 2):
                    values = set(engine.get_model() or assumed)
                    raise PluginError(self._wrong(literals, values, allows=len(true) > 1))
        self._tested.add(size)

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


def _rows(literals: list[int]) -> Iterator[tuple[tuple[int, ...], list[int]]]:
    """The true literals, and what to assume. With two true, the others are left open."""
    for true in (), *combinations(literals, 1):
        yield true, [x if x in true else -x for x in literals]
    yield from ((pair, list(pair)) for pair in combinations(literals, 2))
