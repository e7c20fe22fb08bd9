"""A row-by-row solver with one fault, chosen by `-s faulty.py:fault=NAME`."""

import os
import signal
import time
from itertools import product

from queenslab import Answer, Option, Solver, Status

FAULTS = {
    "ignores_a_given": "invalid solution",
    "misses_a_diagonal_direction": "invalid solution",
    "ignores_excluded_differences": "invalid solution",
    "transposes_blocks": "invalid solution",
    "trusts_its_givens": "invalid solution",
    "wrong_at_odd_sizes": "wrong verdict",
    "skips_the_last_column": "wrong verdict",
    "calls_a_long_search_unsolvable": "wrong verdict",
    "has_64_bit_masks": "wrong verdict",
    "doubles_the_middle_column": "wrong count",
    "stops_counting_at_50": "wrong count",
    "crashes_on_a_full_board": "crash",
    "dies_on_an_empty_row": "crash",
    "forgets_boxes": "invalid solution",
}
HABITS = (
    "none",
    "hangs",
    "times_out_at_odd_sizes",
    "times_out_counting",
    "always_dies",
    "gives_up",
    "cannot_count",
    "refuses_a_second_queen",
)
LONG_SEARCH = 10_000


class GaveUp(Exception):
    pass


class Faulty(Solver):
    options = (Option("fault", "none", choices=(*FAULTS, *HABITS)),)

    def __init__(self, settings):
        super().__init__(settings)
        self.fault = settings["fault"]
        self.problems = ("sudoku",) if self.fault == "forgets_boxes" else ("queens",)
        self.can_count = self.fault != "cannot_count"

    def solve(self, task):
        board, fault = task.instance, self.fault
        if fault == "hangs":
            time.sleep(1000)
        if fault == "times_out_at_odd_sizes" and board.n % 2:
            return Answer(Status.TIMEOUT)
        if fault == "times_out_counting" and task.counting:
            return Answer(Status.TIMEOUT)
        if fault == "always_dies" or (fault == "dies_on_an_empty_row" and has_empty_row(board)):
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "gives_up":
            return Answer(Status.UNKNOWN)
        if fault == "wrong_at_odd_sizes" and board.n % 2 and board.n > 3:
            return Answer(Status.UNSOLVABLE)
        if fault == "refuses_a_second_queen" and len(board.queens) > 1:
            return Answer(Status.UNSOLVABLE)
        if board.clash() and fault != "trusts_its_givens":
            return Answer(Status.UNSOLVABLE)
        try:
            return self.answer(task)
        except GaveUp:
            lies = fault == "calls_a_long_search_unsolvable"
            return Answer(Status.UNSOLVABLE if lies else Status.UNKNOWN)

    def answer(self, task):
        board = task.instance
        found = self.solutions(board)
        first = next(found, None)
        if first is None:
            return Answer(Status.UNSOLVABLE)
        count = None
        if task.counting:
            every = [first, *found]
            count = len(every)
            if self.fault == "doubles_the_middle_column" and not board.givens() and board.n > 1:
                count = 2 * sum(columns[0] < (board.n + 1) // 2 for columns in every)
            if self.fault == "stops_counting_at_50":
                count = min(count, 50)
        return Answer(Status.SOLVABLE, board.solution_from(first), count)

    def solutions(self, board):
        placed = dict(board.fixed)
        if self.fault == "ignores_a_given" and placed:
            placed.popitem()
        free = [variable for variable in range(board.variable_count) if variable not in placed]
        if self.fault == "crashes_on_a_full_board":
            max(free)
        values = board.values[:-1] if self.fault == "skips_the_last_column" else board.values
        values = values[:64] if self.fault == "has_64_bit_masks" else values
        domains = [
            [x for x in values if not self.banned(board, v, x) and self.fits(board, v, x, placed)]
            for v in free
        ]
        chosen, branches = {}, 0

        def extend(depth):
            nonlocal branches
            if depth == len(free):
                yield [value for _, value in sorted((placed | chosen).items())]
                return
            for value in domains[depth]:
                if self.fits(board, free[depth], value, chosen):
                    branches += 1
                    if branches > LONG_SEARCH:
                        raise GaveUp
                    chosen[free[depth]] = value
                    yield from extend(depth + 1)
                    del chosen[free[depth]]

        return extend(0)

    def banned(self, board, variable, value):
        if self.fault == "transposes_blocks":
            lines = variable + value in board.excluded_sums
            lines = lines or variable - value in board.excluded_differences
            return lines or (value, variable) in board.blocked
        if self.fault == "ignores_excluded_differences":
            return variable + value in board.excluded_sums or (variable, value) in board.blocked
        return board.ban(variable, value)

    def fits(self, board, variable, value, others):
        for other, other_value in others.items():
            if shared := board.conflict(variable, value, other, other_value):
                rising = shared == "diagonal" and variable + value == other + other_value
                missed = rising and self.fault == "misses_a_diagonal_direction"
                if not missed and not (shared == "box" and self.fault == "forgets_boxes"):
                    return False
        return True


def has_empty_row(board):
    banned = [row for row, column in product(board.values, repeat=2) if board.ban(row, column)]
    return any(banned.count(row) == board.n for row in board.values)
