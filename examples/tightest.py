"""The tutorial's solver. Try it with: queenslab solve -n 20 -s examples/tightest.py"""

from queenslab import Answer, Solver, Status
from queenslab.search import Search, Tree


class TightestRow(Tree):
    """A candidate is a square, as (row, column)."""

    def __init__(self, board):
        self.board = board

    def candidates(self):
        filled = {row for row, _ in self.queens()}
        lines = range(self.board.n)
        rows = [[(row, column) for column in lines] for row in lines if row not in filled]
        return min(rows, key=lambda squares: sum(map(self.promising, squares)))

    def promising(self, square):
        attacked = any(self.board.conflict(*square, *queen) for queen in self.queens())
        return not attacked and not self.board.ban(*square)

    def goal(self):
        return len(self.queens()) == self.board.n

    def queens(self):
        return [*self.board.queens, *self.path]


class Tightest(Solver):
    """Backtracking on the row with the fewest safe squares."""

    problems = ("queens",)
    can_count = False

    def solve(self, task):
        board = task.instance
        search = Search(TightestRow(board))
        solution = None if board.clash() else search.first()
        if solution is None:
            return Answer(Status.UNSOLVABLE, branches=search.branches)
        columns = [column for _, column in sorted([*board.queens, *solution])]
        return Answer(Status.SOLVABLE, columns, branches=search.branches)
