"""A task's formula in the hands of an engine or a program, and the formula's solutions."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from queenslab import DeclinedError, Task
from queenslab.constraints.constraint import Terms
from queenslab.core.descent import Descent
from queenslab.core.groups import Groups, Integers, joined, split
from queenslab.lowering.clauses import Encoder
from queenslab.lowering.cnf import MOST_PAIRWISE_CLAUSES, Clause, Encoding, NewVariable, pair_count
from queenslab_solvers.costs import Cost
from queenslab_solvers.tally import GaveUpError, check_time

BATCH = 500
"""So many clauses are handed over between two looks at the clock."""


class Backend(Protocol):
    """What takes clauses and solves them: an engine or a program."""

    clause_count: int

    def add(self, clauses: Iterable[Clause]) -> None: ...

    def add_at_most_one(self, variables: list[int]) -> None: ...

    def solve(self, assumed: Sequence[int] = ()) -> list[int] | None:
        """A satisfying assignment as signed variables, or None. TimeoutError at the limit.

        The `assumed` literals hold for this solve alone.
        """

    def effort(self) -> dict[str, int]:
        """Decisions, conflicts, propagations and restarts over every solve, where known."""


class Formula:
    """The encoder's variables come first, and those of the at-most-one encoding follow them.

    `large` is the encoding for groups with very many pairs, and `usual` that for others. With
    None, the backend takes each group as a native constraint. A seed shuffles the variables'
    numbers and the order of the groups and clauses. Some engines notice only the one.
    """

    def __init__(
        self,
        task: Task,
        backend: Backend,
        usual: Encoding | None,
        large: Encoding | None,
        sums: str,
    ) -> None:
        self.task, self.backend = task, backend
        self.encoding, self._large = usual, large
        self.is_large = False
        self.encoder = Encoder(task.stated, sums, tick=partial(check_time, task))
        self.extent: dict[str, int] = {}
        """How large it is, once it is written whole. Counting adds clauses that are not in this."""
        self.group_sizes: set[int] = set()
        self.bound: int | None = None
        """Of the objective, once a search for a far better solution has failed."""
        self._native = 0
        self._random = np.random.default_rng(task.seed) if task.seed else None
        self._numbers = np.zeros(1, np.int64)
        """The backend's number for each variable of the model's formula. Others keep theirs."""

    def write(self) -> None:
        """Encode the model, and hand it over."""
        try:
            groups, clauses = self.encoder.encoded()
            order = np.arange(self.encoder.cnf.new.top)
            if self._random:
                self._random.shuffle(order)
            self._numbers = np.concatenate([[0], np.argsort(order) + 1])
            if pair_count(groups.starts) + groups.exact.sum() > MOST_PAIRWISE_CLAUSES:
                self.encoding, self.is_large = self._large, True
            self._hand_over(groups, clauses)
        finally:
            self.task.start_search()
        self.extent = {"variables": self.encoder.cnf.new.top, "clauses": self.backend.clause_count}
        self.extent |= {} if self.encoding else {"native_constraints": self._native}

    def add_sum(self, terms: Terms, relation: str, total: int, unless: Sequence[int] = ()) -> None:
        """Constrain the model further, also after a solve. No variable may be in two terms."""
        self._hand_over(*self.encoder.further_sum(terms, relation, total, unless))

    def solve(self, assumed: Sequence[int] = ()) -> list[int] | None:
        """The values of all but the hidden variables in some solution, if there is one."""
        is_empty = not (self.backend.clause_count or self._native)  # maplesat would crash.
        if (assignment := [] if is_empty else self.backend.solve(assumed)) is None:
            return None
        signed = np.array(assignment, np.int64)
        truths = np.zeros(self.encoder.cnf.new.top + 1, np.bool_)
        truths[signed[(signed > 0) & (signed < len(truths))]] = True
        truths[: len(self._numbers)] = truths[self._numbers]
        return self.encoder.views.values(truths.tolist(), self.task.stated.real)

    def solutions(self) -> Iterator[list[int]]:
        """Write it, and give one solution for each setting of the shown variables."""
        self.write()
        shown, views = self.task.stated.shown, self.encoder.views
        while (values := self.solve()) is not None:
            yield values
            # Blocking other variables too would count a solution many times.
            chosen = [x for variable in shown for x in views.having(variable, values[variable])]
            if not chosen:
                return
            blocking = self._renumbered(-np.array(chosen, np.int64)).tolist()
            self.backend.add([sorted(blocking, key=abs)])

    def improvements(self) -> Iterator[list[int]]:
        """Write it, and give ever better solutions until there is no better."""
        self.write()
        if (values := self.solve()) is None:
            return
        yield values
        cost = Cost(self.task)
        descent = Descent(cost.of(values), cost.least)
        while descent.floor != descent.cost:
            # A bound that skips some costs may have to be taken back, so it gets a switch.
            switches = [self.encoder.cnf.new()] if descent.wanted < descent.cost - 1 else []
            try:
                self.add_sum(cost.terms, "<=", descent.wanted, [-x for x in switches])
            except DeclinedError as error:
                raise GaveUpError(f"under a bound, {error}") from None
            if (values := self.solve(switches)) is None:
                descent.refuted()
                self.bound = cost.bound(descent.floor)
            else:
                descent.improved(cost.of(values))
                if self.bound is not None:  # Some engines are killed at the limit.
                    self.task.found(self.task.solution(values), self.bound)
                yield values
            if switches:
                self.backend.add([[-x if values is None else x] for x in switches])

    def _renumbered(self, literals: Integers) -> Integers:
        if not self._random:
            return literals
        variables = np.abs(literals)
        first = variables < len(self._numbers)
        variables[first] = self._numbers[variables[first]]
        return np.where(literals < 0, -variables, variables)

    def _hand_over(self, groups: Groups, clauses: list[Clause]) -> None:
        self.group_sizes.update(np.diff(groups.starts).tolist())
        renumbered: Iterable[tuple[list[int], bool]]
        renumbered = Groups(groups.starts, self._renumbered(groups.literals), groups.exact)
        if self._random:
            listed = list(renumbered)
            renumbered = (listed[index] for index in self._random.permutation(len(listed)))
            starts, literals = joined([clauses[i] for i in self._random.permutation(len(clauses))])
            clauses = list(split(self._renumbered(literals), starts))
        encoding = self.encoding
        if encoding and groups.literals.min(initial=0) < 0:
            encoding = partial(_signed, encoding)
        new, batch = self.encoder.cnf.new, list[Clause]()
        for members, exact in renumbered:
            if exact:
                batch.append(members)
            if len(members) > 1 and encoding:
                batch += encoding(members, new)
            if len(batch) >= BATCH or not encoding:
                self._add(batch)
                batch = []
            if len(members) > 1 and not encoding:
                self.backend.add_at_most_one(members)
                self._native += 1
        self._add(batch)
        for start in range(0, len(clauses), BATCH):
            self._add(clauses[start : start + BATCH])

    def _add(self, clauses: list[Clause]) -> None:
        check_time(self.task)
        if clauses:
            self.backend.add(clauses)


def _signed(encoding: Encoding, literals: list[int], new_variable: NewVariable) -> Iterable[Clause]:
    """An encoding is promised variables, so negations are put back afterwards."""
    clauses = encoding(list(map(abs, literals)), new_variable)
    if not (negated := {-x for x in literals if x < 0}):
        return clauses
    return ([-x if abs(x) in negated else x for x in clause] for clause in clauses)
