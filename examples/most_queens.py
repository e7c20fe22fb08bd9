"""A board is unsolvable: how many more queens does it take? Only the problem's name changes.

queenslab convert -n 6 --queens a1 --to jsonl | sed 's/"queens"/"most-queens"/' |
    queenslab solve - --plugin examples/most_queens.py

In Python, it is `MostQueens(**board.content())`.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import queenslab


@dataclass(frozen=True)
class MostQueens(queenslab.Instance):
    """Add as many queens as possible to a board. A solution has 1 or 0 for each square."""

    problem = "most-queens"
    givens_in = ("queens", "blocked", "excluded_sums", "excluded_differences")
    n: int
    queens: tuple[tuple[int, int], ...] = ()
    blocked: tuple[tuple[int, int], ...] = ()
    excluded_sums: tuple[int, ...] = ()
    excluded_differences: tuple[int, ...] = ()

    def build(self, model):
        board, lines, added = queenslab.Queens(**self.content()), defaultdict(list), []
        for r, c in product(range(self.n), repeat=2):
            least, most = int((r, c) in board.queens), 0 if board.ban(r, c) else 1
            square = model.variable(range(least, most + 1))
            added += [] if least else [square]
            for line in enumerate([r, c, r + c, r - c]):
                lines[line].append((square, 1))
        for choices in lines.values():
            model.at_most_one(choices)
        model.maximise(added)

    def picture(self, solution=None):
        placed = {divmod(i, self.n) for i, taken in enumerate(solution or []) if taken}
        added = dict.fromkeys(placed - set(self.queens), "+")
        return queenslab.Queens(**self.content()).picture(marks=added)


@queenslab.generator
def most_queens(stream, n: int, density: float = 0.0) -> MostQueens:
    """Each square is blocked with this chance."""
    squares = product(range(n), repeat=2)
    return MostQueens(n, blocked=[square for square in squares if stream.fraction() < density])
