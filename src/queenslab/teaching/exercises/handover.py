"""The two exercises that are instances. They go to the compiled `backtrack` solver."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from queenslab.core.instance import Pairwise
from queenslab.core.solver import Answer, Mode, Task
from queenslab.errors import InputError
from queenslab.problems import Queens, Sudoku
from queenslab.teaching.exercises.reading import Input


class Handover(ABC):
    instance: Pairwise
    mode: Mode

    def solve(self, say: Callable[[str], None]) -> Answer:
        from queenslab.plugins.solvers import load_solver

        solver, _ = load_solver("backtrack")
        solver.warm_up(say)
        return solver.solve(Task(self.instance, self.mode))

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
