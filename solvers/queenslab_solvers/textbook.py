"""Backtracking as textbooks give it: variables in order, values upward, no look-ahead.

slot       a constraint with a shifted value, such as one diagonal; one placement at most holds it
candidate  a value for a variable, with the slots that it would hold
path       the candidates placed so far, one for each variable from the first
"""

from collections.abc import Iterator
from dataclasses import replace

from queenslab import Answer, Solver, Task
from queenslab.model import Model
from queenslab_solvers.tally import check_time, tally

Slot = tuple[int, int]
Candidate = tuple[int, list[Slot]]


class Textbook(Solver):
    """Static backtracking in plain Python, short enough to teach from."""

    def solve(self, task: Task) -> Answer:
        search = Search(task)
        task.start_search()
        answer = tally(task, search.solutions())
        return replace(answer, branches=search.branches, backtracks=search.backtracks)


class Search:
    """A depth-first search on a stack of its own, so that Python's does not limit the depth."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.domains = task.model.domains()
        self.memberships = memberships(task.model)
        self.known: dict[int, list[Candidate]] = {}
        self.held: set[Slot] = set()
        self.path: list[Candidate] = []
        self.branches = self.backtracks = 0

    def solutions(self) -> Iterator[list[int]]:
        if not self.domains:
            yield []
            return
        untried = [self.candidates(0)]
        while untried:
            check_time(self.task)
            for value, slots in untried[-1]:
                if self.held.isdisjoint(slots):
                    self.place(value, slots)
                    break
            else:
                untried.pop()
                if self.path:
                    self.undo()
                continue
            if len(self.path) < len(self.domains):
                untried.append(self.candidates(len(self.path)))
            else:
                yield [value for value, _ in self.path]
                self.undo()

    def candidates(self, variable: int) -> Iterator[Candidate]:
        if variable not in self.known:
            self.known[variable] = [
                (value, [(c, value + offset) for c, offset in self.memberships[variable]])
                for value in self.domains[variable]
            ]
        return iter(self.known[variable])

    def place(self, value: int, slots: list[Slot]) -> None:
        self.path.append((value, slots))
        self.held.update(slots)
        self.branches += 1

    def undo(self) -> None:
        _, slots = self.path.pop()
        self.held.difference_update(slots)
        self.backtracks += 1


def memberships(model: Model) -> list[list[tuple[int, int]]]:
    """For each variable, the constraints that cover it, each with its offset there."""
    found: list[list[tuple[int, int]]] = [[] for _ in model.variables]
    for constraint, (members, offsets) in enumerate(model.constraints()):
        for member, offset in zip(members, offsets, strict=True):
            found[member].append((constraint, offset))
    return found
