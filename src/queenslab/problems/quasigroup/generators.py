"""Random quasigroups: clues that do not clash, or holes in a full square."""

from itertools import islice

from queenslab import Band, Origin, Stream, generator
from queenslab.problems.quasigroup.reader import MAX_ORDER
from queenslab.problems.quasigroup.rules import Quasigroup


def _cells(n: int) -> range:
    return range(n * n + 1 if 1 <= n <= MAX_ORDER else 0)


@generator(
    title="quasigroup completion",
    labels={"n": "order", "k": "clues"},
    counts=_cells,
    mix=[
        Band("threshold", range(4, 8), lambda n: {"k": (0.3 * n * n, 0.43 * n * n)}),
        Band("hard", range(9, 13), lambda n: {"k": (0.38 * n * n, 0.46 * n * n)}),
    ],
)
def qcp(stream: Stream, n: int, k: int) -> Quasigroup:
    """Visit the cells in random order, giving each a symbol that its row and column lack."""
    grid = [[0] * n for _ in range(n)]
    placed = 0
    for cell in stream.shuffled(n * n):
        if placed == k:
            break
        row, column = divmod(cell, n)
        taken = {*grid[row], *(other[column] for other in grid)}
        if symbols := [symbol for symbol in range(1, n + 1) if symbol not in taken]:
            grid[row][column] = symbols[stream.below(len(symbols))]
            placed += 1
    return Quasigroup(grid, origin=Origin(placed=placed))


@generator(
    title="quasigroup with holes",
    labels={"n": "order", "k": "holes"},
    counts=_cells,
    planted=True,
    mix=[
        Band("threshold", range(4, 8), lambda n: {"k": (1.2 * n**1.55, 1.6 * n**1.55)}),
        Band("hard", range(10, 15), lambda n: {"k": (1.4 * n**1.55, 1.6 * n**1.55)}),
    ],
)
def qwh(stream: Stream, n: int, k: int) -> Quasigroup:
    square = _full_square(n, stream)
    for cell in islice(stream.shuffled(n * n), k):
        square[cell // n][cell % n] = 0
    return Quasigroup(square, origin=Origin(placed=k))


def _full_square(n: int, stream: Stream) -> list[list[int]]:
    """A Latin square from the walk of Jacobson and Matthews, which tends to the uniform one.

    Only whole moves are counted: to stop at the first square after so many steps would favour
    those with few 2 × 2 subsquares. A move takes about N steps.
    """
    walk = _Walk(n, stream)
    for _ in range(n * n + 30 if n > 1 else 0):
        walk.move()
    rows, columns, symbols = (list(stream.shuffled(n)) for _ in range(3))
    return [[symbols[walk.symbol[r][c]] + 1 for c in columns] for r in rows]


class _Walk:
    """A Latin square as triples (row, column, symbol), where any two parts give the third."""

    def __init__(self, n: int, stream: Stream) -> None:
        self._n, self._stream = n, stream
        self.symbol = [[(r + c) % n for c in range(n)] for r in range(n)]
        self._column = [[(s - r) % n for s in range(n)] for r in range(n)]
        self._row = [[(s - c) % n for s in range(n)] for c in range(n)]

    def move(self) -> None:
        """Add a triple that the square lacks, and mend it until it is a Latin square again.

        A step adds (r, c, s) and three more corners of the box that reaches to (r1, c1, s1), and
        removes the other four. If that far corner was not there to remove, the next step starts
        from it. Each line through it then has two triples: one goes, and r0, c0 and s0 stay.
        """
        symbol, column, row = self.symbol, self._column, self._row
        n, below = self._n, self._stream.below
        r, c = below(n), below(n)
        s = (symbol[r][c] + 1 + below(n - 1)) % n
        r0, c0, s0 = r, c, s
        r1, c1, s1 = row[c][s], column[r][s], symbol[r][c]
        while True:
            row[c][s], column[r][s], symbol[r][c] = r0, c0, s0
            row[c][s1] = row[c1][s] = r1
            column[r][s1] = column[r1][s] = c1
            symbol[r][c1] = symbol[r1][c] = s1
            if symbol[r1][c1] == s1:
                row[c1][s1], column[r1][s1], symbol[r1][c1] = r, c, s
                return
            rows, columns, symbols = (r, row[c1][s1]), (c, column[r1][s1]), (s, symbol[r1][c1])
            r, c, s, coins = r1, c1, s1, below(8)
            r0, r1 = rows if coins & 1 else rows[::-1]
            c0, c1 = columns if coins & 2 else columns[::-1]
            s0, s1 = symbols if coins & 4 else symbols[::-1]
