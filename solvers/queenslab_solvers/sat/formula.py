"""The model's groups as a formula in some encoding, and the formula's solutions."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from queenslab import Task
from queenslab.core.groups import Groups
from queenslab.lowering.cnf import Clause
from queenslab_solvers.sat.encodings import Encoding, Numbering
from queenslab_solvers.tally import check_time


class Backend(Protocol):
    """What takes clauses and solves them: an engine or a program."""

    clause_count: int

    def add(self, clauses: Iterable[Clause]) -> None: ...

    def add_at_most_one(self, variables: list[int]) -> None: ...

    def solve(self) -> list[int] | None:
        """A satisfying assignment as signed variables, or None. TimeoutError at the limit."""

    def effort(self) -> dict[str, int]:
        """Decisions, conflicts, propagations and restarts over every solve, where known."""


class Formula:
    """The model's literals are variables 1 to `size`, and auxiliary variables follow them.

    With no encoding, the backend takes each group as a native constraint. A seed shuffles the
    variables' numbers and the order of the groups. Some engines notice only the one.
    """

    def __init__(self, task: Task, encoding: Encoding | None) -> None:
        self.task = task
        self.encoding = encoding
        self.size = len(task.model.values)
        self.extent: dict[str, int] = {}
        """How large it is, once it is written whole. Counting adds clauses that are not in this."""
        self.literal_of = np.arange(self.size)
        self.random = np.random.default_rng(task.seed) if task.seed else None
        if self.random:
            self.random.shuffle(self.literal_of)

    def _write(self, backend: Backend) -> None:
        groups = self.task.model.groups
        variable_of = np.argsort(self.literal_of) + 1
        numbering, native = Numbering(self.size), 0
        renumbered: Iterable[tuple[list[int], bool]]
        renumbered = Groups(groups.starts, variable_of[groups.literals], groups.exact)
        if self.random:
            listed = list(renumbered)
            renumbered = (listed[index] for index in self.random.permutation(len(listed)))
        for variables, exact in renumbered:
            check_time(self.task)
            if exact:
                backend.add([variables])
            if len(variables) > 1 and self.encoding:
                backend.add(self.encoding(variables, numbering))
            elif len(variables) > 1:
                backend.add_at_most_one(variables)
                native += 1
        self.extent = {"variables": numbering.top, "clauses": backend.clause_count}
        self.extent |= {} if self.encoding else {"native_constraints": native}

    def solutions(self, backend: Backend) -> Iterator[list[int]]:
        """Encode, then give each solution once, as the values of all but the hidden variables."""
        try:
            self._write(backend)
        finally:
            self.task.start_search()
        if not len(self.task.model.variables):
            yield []  # maplesat crashes on a formula with no clause.
            return
        while (assignment := backend.solve()) is not None:
            # Blocking auxiliary variables too would count a solution many times.
            chosen = np.array([v for v in assignment if 0 < v <= self.size], np.int64)
            chosen = chosen[
                self.literal_of[chosen - 1] < self.task.model.starts[self.task.model.real]
            ]
            yield self.task.model.values[np.sort(self.literal_of[chosen - 1])].tolist()
            backend.add([(-chosen).tolist()])
