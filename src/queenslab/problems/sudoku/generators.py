"""Sudoku puzzles: K clues of a random full grid."""

from itertools import islice

from queenslab.core.generator import Band, Stream, generator
from queenslab.core.instance import Origin
from queenslab.problems.sudoku.rules import SIDES, Sudoku, usual_shape

Grid = list[list[int]]


@generator(
    name="sudoku",
    title="random Sudoku",
    labels={"n": "grid size", "k": "clues"},
    counts=lambda n: range(n * n + 1 if n in SIDES else 0),
    planted=True,
    mix=[
        Band("threshold", [9], lambda n: {"k": (28, 45)}),
        Band("hard", [9], lambda n: {"k": (17, 26)}),
        Band("hard", [16], lambda n: {"k": (120, 180)}),
    ],
)
def clues(stream: Stream, n: int, k: int) -> Sudoku:
    full = _full_grid(n, stream)
    kept = set(islice(stream.shuffled(n * n), k))
    grid = [[full[r][c] if r * n + c in kept else 0 for c in range(n)] for r in range(n)]
    return Sudoku(grid, origin=Origin(placed=k))


def _full_grid(n: int, stream: Stream) -> Grid:
    """Fill row by row, each row a random matching of cells to digits; redo a band that jams."""
    high = usual_shape(n)[0]
    grid: Grid = []
    failures = 0
    while len(grid) < n:
        band_start = len(grid) - len(grid) % high
        row = _next_row(n, grid, grid[band_start:], stream)
        if row is not None:
            grid.append(row)
        else:
            failures += 1
            # Now and then the fault lies with the band above.
            del grid[band_start if failures % 50 else max(0, band_start - high) :]
    return grid


def _next_row(n: int, grid: Grid, band: Grid, stream: Stream) -> list[int] | None:
    wide = usual_shape(n)[1]
    candidates = []
    for column in range(n):
        left = column - column % wide
        used = {row[column] for row in grid} | {x for row in band for x in row[left : left + wide]}
        digits = [digit for digit in range(1, n + 1) if digit not in used]
        candidates.append([digits[i] for i in stream.shuffled(len(digits))])
    column_of: dict[int, int] = {}

    def seat(column: int, tried: set[int]) -> bool:
        """Find a digit for the column, moving earlier columns to other digits if need be."""
        for digit in candidates[column]:
            if digit not in tried:
                tried.add(digit)
                if digit not in column_of or seat(column_of[digit], tried):
                    column_of[digit] = column
                    return True
        return False

    if not all(seat(column, set()) for column in stream.shuffled(n)):
        return None
    return sorted(column_of, key=column_of.__getitem__)
