"""The depth-first search of a `Tree`. Its words are those of the glossary in `queenslab.search`."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from time import monotonic
from typing import Generic, Literal

from queenslab.search.tree import Candidate, Tree

Kind = Literal["branch", "prune", "backtrack", "solution"]


@dataclass(frozen=True)
class Step(Generic[Candidate]):
    """One event in a search. A solution has no candidate, and only a pruning has a reason."""

    kind: Kind
    candidate: Candidate | None = None
    reason: str | None = None


class LimitReached(Exception):
    """The search stopped unfinished. Its counters and its record say how far it came."""


class Search(Generic[Candidate]):
    """A depth-first search of a tree. Each way of searching starts at the root, counting from 0."""

    branches: int
    prunings: int
    backtracks: int
    record: tuple[float, tuple[Candidate, ...]] | None

    def __init__(
        self,
        tree: Tree[Candidate],
        *,
        time_limit: float | None = None,
        branch_limit: int | None = None,
        observer: Callable[[Step[Candidate]], object] | None = None,
    ) -> None:
        self._tree = tree
        self._time_limit = math.inf if time_limit is None else time_limit
        self._branch_limit = math.inf if branch_limit is None else branch_limit
        self._observer = observer
        self._reset()

    def solutions(self) -> Iterator[tuple[Candidate, ...]]:
        """Every solution, each found when it is asked for. Meanwhile the tree is at its goal."""
        for path in self._walk():
            yield tuple(path)
            if self._tree.path is not path:
                raise RuntimeError("the tree has been searched again since the last solution")

    def first(self) -> tuple[Candidate, ...] | None:
        """The first solution, if there is one. The tree is left at its goal."""
        return next(self.solutions(), None)

    def count(self) -> int:
        """The number of solutions."""
        return sum(1 for _ in self._walk())

    def best(self) -> tuple[float, tuple[Candidate, ...]] | None:
        """The highest score and the first solution that has it, by branch and bound."""
        for path in self._walk():
            score = self._tree.score()
            if self.record is None or score > self.record[0]:
                self.record = score, tuple(path)
        return self.record

    def _walk(self) -> Iterator[list[Candidate]]:
        """Yield the path at each goal. A list stands in for recursion, so any depth will do."""
        tree, deadline = self._tree, monotonic() + self._time_limit
        self._go_to_root()
        if tree.goal():
            self._tell("solution")
            yield tree.path
            return
        untried = [iter(tree.candidates())]  # for each state from the root down
        while untried:
            for candidate in untried[-1]:
                if monotonic() >= deadline:
                    raise LimitReached(f"stopped after {self._time_limit:g} seconds")
                if not tree.promising(candidate):
                    self._prune(candidate)
                elif self._branch(candidate):
                    if not tree.goal():
                        untried.append(iter(tree.candidates()))
                        break
                    self._tell("solution")
                    yield tree.path
                    self._backtrack()
            else:
                untried.pop()
                if untried:
                    self._backtrack()

    def _branch(self, candidate: Candidate) -> bool:
        """Branch, unless the key or the bound of the candidate's state prunes it after all."""
        tree = self._tree
        tree.path.append(candidate)
        tree.apply(candidate)
        if reason := self._reason_against_state():
            tree.undo(tree.path.pop())
            self._prune(candidate, reason)
            return False
        if self.branches >= self._branch_limit:
            tree.undo(tree.path.pop())
            raise LimitReached(f"stopped after {self.branches:,} branches")
        self.branches += 1
        if self._observer is not None:
            self._tell("branch", candidate)
        return True

    def _reason_against_state(self) -> str | None:
        key = self._tree.key()
        if key is not None:
            if key in self._seen:
                return "seen before"
            self._seen.add(key)
        if self.record is not None and self._tree.bound() <= self.record[0]:
            return "cannot beat the record"
        return None

    def _prune(self, candidate: Candidate, reason: str | None = None) -> None:
        self.prunings += 1
        if self._observer is not None:
            self._tell("prune", candidate, reason or self._tree.reason(candidate))

    def _backtrack(self) -> None:
        candidate = self._tree.path.pop()
        self._tree.undo(candidate)
        self.backtracks += 1
        if self._observer is not None:
            self._tell("backtrack", candidate)

    def _tell(
        self, kind: Kind, candidate: Candidate | None = None, reason: str | None = None
    ) -> None:
        if self._observer is not None:
            self._observer(Step(kind, candidate, reason))

    def _go_to_root(self) -> None:
        """Undo whatever path an earlier search left standing."""
        tree = self._tree
        while getattr(tree, "path", None):
            tree.undo(tree.path.pop())
        tree.path = []
        self._reset()
        self._seen.add(tree.key())

    def _reset(self) -> None:
        self.branches = self.prunings = self.backtracks = 0
        self.record = None
        self._seen: set[Hashable] = set()
