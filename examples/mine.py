"""A one-file solver. Try it with: queenslab solve -n 8 --queens "b4 d5" -s examples/mine.py"""

from queenslab import Answer, Solver, Status


class RowByRow(Solver):
    """Recursive backtracking, one row at a time."""

    problems = ("queens",)

    def solve(self, task):
        board = task.instance
        placed = dict(board.fixed)  # row -> column
        free_rows = [row for row in range(board.n) if row not in placed]
        branches = 0

        def is_safe(row, column):
            attacked = any(
                c == column or abs(r - row) == abs(c - column) for r, c in placed.items()
            )
            return not attacked and not board.ban(row, column)

        def solutions(depth):
            nonlocal branches
            if depth == len(free_rows):
                yield [placed[row] for row in range(board.n)]
                return
            row = free_rows[depth]
            for column in range(board.n):
                if is_safe(row, column):
                    placed[row] = column
                    branches += 1
                    yield from solutions(depth + 1)
                    del placed[row]

        if board.clash():
            return Answer(Status.UNSOLVABLE, branches=0)
        found = solutions(0)
        first = next(found, None)
        if first is None:
            return Answer(Status.UNSOLVABLE, branches=branches)
        count = 1 + sum(1 for _ in found) if task.counting else None
        return Answer(Status.SOLVABLE, first, count, branches)
