"""Brute force and random boards for tests. Nothing here uses the product's rules or model."""

from math import isqrt

from hypothesis import strategies as st

from queenslab import Queens
from queenslab.plugins.problems import draw as generated


def queens_solutions(board):
    """Every solution, as a list of columns. Its cost follows the free rows."""
    n = board.n
    blocked = set(board.blocked)

    def fits(row, column, others):
        return (
            (row, column) not in blocked
            and row + column not in board.excluded_sums
            and row - column not in board.excluded_differences
            and all(r != row and c != column and abs(r - row) != abs(c - column) for r, c in others)
        )

    givens = list(board.queens)
    if not all(fits(*square, givens[:i]) for i, square in enumerate(givens)):
        return
    free_rows = sorted(set(range(n)) - {row for row, _ in givens})
    columns = {row: [c for c in range(n) if fits(row, c, givens)] for row in free_rows}

    def extend(placed):
        if len(placed) == len(free_rows):
            yield [column for _, column in sorted(givens + placed)]
            return
        row = free_rows[len(placed)]
        for column in columns[row]:
            if fits(row, column, placed):
                yield from extend([*placed, (row, column)])

    yield from extend([])


def sudoku_solutions(puzzle):
    """Every solution, as a list of rows."""
    grid = [list(row) for row in puzzle.grid]
    n = len(grid)
    box = isqrt(n)
    cells = [(r, c) for r in range(n) for c in range(n)]

    def fits(row, column, digit):
        top, left = row - row % box, column - column % box
        peers = [(row, i) for i in range(n)] + [(i, column) for i in range(n)]
        peers += [(top + i // box, left + i % box) for i in range(n)]
        return all(grid[r][c] != digit for r, c in peers if (r, c) != (row, column))

    def extend(empty):
        if not empty:
            yield [list(row) for row in grid]
            return
        row, column = empty[0]
        for digit in range(1, n + 1):
            if fits(row, column, digit):
                grid[row][column] = digit
                yield from extend(empty[1:])
                grid[row][column] = 0

    if all(fits(r, c, grid[r][c]) for r, c in cells if grid[r][c]):
        yield from extend([(r, c) for r, c in cells if not grid[r][c]])


def solutions(instance):
    search = queens_solutions if instance.problem == "queens" else sudoku_solutions
    return list(search(instance))


@st.composite
def boards(draw, largest=7):
    """Any mix of givens, from empty boards to full ones and clashing ones. A third have shapes."""
    n = draw(st.integers(1, largest))
    squares = st.tuples(st.integers(0, n - 1), st.integers(0, n - 1))
    full = list(queens_solutions(Queens(n)))
    if full and draw(st.booleans()):
        solution = list(enumerate(draw(st.sampled_from(full))))
        queens = solution[: draw(st.integers(0, n))]
    else:
        queens = draw(st.lists(squares, max_size=2))
    blocked = draw(st.lists(squares, max_size=n))
    if draw(st.integers(0, 2)) == 2:
        blocked = generated("shaped", n, 1, sample=draw(st.integers(0, 999))).blocked
    return Queens(
        n,
        queens,
        blocked,
        draw(st.lists(st.integers(0, 2 * n - 2), max_size=2)),
        draw(st.lists(st.integers(1 - n, n - 1), max_size=2)),
    )
