"""The model's groups as clauses, in each encoding of "at most one"."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
from pysat.card import CardEnc, EncType

from queenslab import Task
from queenslab.core.model import Groups
from queenslab.lowering.cnf import Clause, at_most_one
from queenslab_solvers.tally import check_time

ENCODINGS = ("pairwise", "seqcounter", "ladder", "bitwise", "totalizer", "native")


class Backend(Protocol):
    """What takes clauses and solves them: an engine or a program."""

    def add(self, clauses: Iterable[Clause]) -> None: ...

    def add_at_most_one(self, variables: list[int]) -> None: ...

    def solve(self) -> list[int] | None:
        """A satisfying assignment as signed variables, or None. TimeoutError at the limit."""

    def effort(self) -> tuple[int | None, int | None]:
        """Decisions and conflicts over every solve, where they are known."""


class Encoding:
    """The model's literals are variables 1 to `size`, and auxiliary variables follow them.

    A seed shuffles their numbers and the order of the groups. Some engines notice only the one.
    """

    def __init__(self, task: Task, name: str) -> None:
        self.task = task
        self.name = name
        self.size = len(task.model.values)
        self.literal_of = np.arange(self.size)
        self.random = np.random.default_rng(task.seed) if task.seed else None
        if self.random:
            self.random.shuffle(self.literal_of)

    def _write(self, backend: Backend) -> None:
        groups = self.task.model.groups
        variable_of = np.argsort(self.literal_of) + 1
        top = self.size
        renumbered: Iterable[tuple[list[int], bool]]
        renumbered = Groups(groups.starts, variable_of[groups.literals], groups.exact)
        if self.random:
            listed = list(renumbered)
            renumbered = (listed[index] for index in self.random.permutation(len(listed)))
        for variables, exact in renumbered:
            check_time(self.task)
            if exact:
                backend.add([variables])
            # For fewer than two literals CardEnc reports 0 as its highest variable.
            if self.name == "pairwise" or len(variables) < 2:
                backend.add(at_most_one(variables))
            elif self.name == "native":
                backend.add_at_most_one(variables)
            else:
                encoded = CardEnc.atmost(
                    variables, top_id=top, encoding=getattr(EncType, self.name)
                )
                top = max(top, encoded.nv)
                backend.add(encoded.clauses)

    def solutions(self, backend: Backend) -> Iterator[list[int]]:
        """Encode, then give each solution once, as the values of all but the hidden variables."""
        if not len(self.task.model.variables):
            yield []  # maplesat crashes on a formula with no clause.
            return
        try:
            self._write(backend)
        finally:
            self.task.start_search()
        while (assignment := backend.solve()) is not None:
            # Blocking auxiliary variables too would count a solution many times.
            chosen = np.array([v for v in assignment if 0 < v <= self.size], np.int64)
            chosen = chosen[self.literal_of[chosen - 1] < len(self.task.stated.values)]
            yield self.task.model.values[np.sort(self.literal_of[chosen - 1])].tolist()
            backend.add([(-chosen).tolist()])
