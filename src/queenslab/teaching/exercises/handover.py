"""The two exercises that are instances of a problem, which the `backtrack` solver answers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from queenslab.core.instance import Pairwise
from queenslab.core.solver import Answer, Mode, Say, Step, Task, warm_up_now
from queenslab.errors import InputError
from queenslab.problems import Queens, Sudoku
from queenslab.teaching.exercises.reading import Input


class _AnnouncingTask(Task):
    def __init__(self, instance: Pairwise, mode: Mode, say: Say) -> None:
        super().__init__(instance, mode)
        self._say = say

    def _warm_up_first(self, step: Step) -> None:
        warm_up_now(step, self._say)


class Handover(ABC):
    instance: Pairwise
    mode: Mode

    def solve(self, say: Say) -> Answer:
        from queenslab.plugins.solvers import load_solver

        solver, _ = load_solver("backtrack")
        return solver.solve(_AnnouncingTask(self.instance, self.mode, say))

    @abstractmethod
    def output(self, answer: Answer) -> Iterator[str]:
        """The lines that the judge expects."""


class NQueen(Handover):
    mode = Mode.COUNT

    def __init__(self, given: Input) -> None:
        self.instance = Queens(given.number("N", 1, 14))

    def output(self, answer: Answer) -> Iterator[str]:
        yield str(answer.count)


class SudokuGrid(Handover):
    mode = Mode.SOLVE

    def __init__(self, given: Input) -> None:
        self.instance = Sudoku(
            [[given.number(f"cell [{r}, {c}]", 0, 9) for c in range(9)] for r in range(9)]
        )
        if clash := self.instance.clash():
            raise InputError(clash)

    def output(self, answer: Answer) -> Iterator[str]:
        if answer.solution is None:
            raise InputError("the grid has no solution")
        digits = self.instance.assignment_of(answer.solution)
        return (" ".join(map(str, digits[start : start + 9])) for start in range(0, 81, 9))
