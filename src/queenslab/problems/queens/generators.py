"""The generators of uniformly random queens instances."""

from itertools import islice
from math import floor, sqrt

from queenslab.core.generator import Band, Stream, generator
from queenslab.core.instance import Given, Origin
from queenslab.errors import whole_number
from queenslab.limits import MAX_BOARD_SIZE, MAX_FREE_ROWS
from queenslab.problems.queens.rules import Queens
from queenslab.problems.shared.board import Square

ROOM = 4
"""The fewest squares that excluding and blocking leave in a row or column."""


def labels(counted: str) -> dict[str, str]:
    return {"n": "board size", "k": f"{counted} K", "free": "free rows"}


def refuse(n: int, k: int) -> None:
    whole_number("-n", n, 1, MAX_BOARD_SIZE)


def refuse_wide(n: int, k: int) -> None:
    """For a generator that keeps track of every square."""
    whole_number("-n", n, 1, MAX_FREE_ROWS)


def _near_threshold(n: int) -> dict[str, tuple[float, float]]:
    return {"k": (n - 2.6 * sqrt(n), n - 1.8 * sqrt(n))}


@generator(
    name="random",
    title="random completion",
    labels=labels("queens"),
    counts=lambda n: range(n + 1),
    usual_counts=slice(1, None),
    free=True,
    refuse=refuse,
    mix=[
        Band("threshold", range(5, 15), _near_threshold),
        Band("hard", range(16, 49), _near_threshold),
    ],
)
def random_queens(stream: Stream, n: int, k: int) -> Queens:
    """Draw an unused row and column until K squares were safe, or no safe square is left."""
    rows, columns = list(range(n)), list(range(n))
    sums, differences = bytearray(2 * n), bytearray(2 * n)
    fraction = stream.fraction
    queens: list[Square] = []
    free, misses = n, 0
    while free > n - k:
        i, j = floor(fraction() * free), floor(fraction() * free)
        row, column = rows[i], columns[j]
        if not (sums[row + column] or differences[row - column]):
            queens.append((row, column))
            sums[row + column] = differences[row - column] = 1
            free, misses = free - 1, 0
            rows[i], columns[j] = rows[free], columns[free]
        elif (misses := misses + 1) == 2 * free and all(
            sums[r + c] or differences[r - c] for r in rows[:free] for c in columns[:free]
        ):
            break
    board = Queens(n, origin=Origin(placed=len(queens)))
    vars(board)["queens"] = tuple(sorted(queens))  # Checking them would cost a twentieth of a run.
    return board


@generator(
    name="planted",
    title="planted completion",
    labels=labels("queens"),
    counts=lambda n: range(0 if n in (2, 3) else n + 1),
    usual_counts=slice(1, None),
    free=True,
    refuse=refuse,
    planted=True,
    mix=[
        Band("threshold", range(5, 15), _near_threshold),
        Band("hard", range(14, 35), lambda n: {"k": (0, n / 5)}),
        # Boards wider than a machine word.
        Band("hard", [32, 33, 64, 65, 80, 129], lambda n: {"k": (n - 18, n - 6)}),
    ],
)
def planted_queens(stream: Stream, n: int, k: int) -> Queens:
    columns = None
    while columns is None:
        columns = _try_full_solution(n, stream)
    queens = [(row, columns[row]) for row in islice(stream.shuffled(n), k)]
    return Queens(n, queens, origin=Origin(placed=k))


def _try_full_solution(n: int, stream: Stream) -> list[int] | None:
    """Give each row a safe column if a few draws find one, then swap the attacks away."""
    columns = list(range(n))
    sums, differences = [0] * (2 * n), [0] * (2 * n)

    def attacks(row: int) -> int:
        return sums[row + columns[row]] + differences[row - columns[row]]

    def count(row: int, change: int) -> None:
        sums[row + columns[row]] += change
        differences[row - columns[row]] += change

    def swap(row: int, other: int) -> bool:
        """Exchange two rows' columns, and say whether both queens are safe then."""
        count(row, -1)
        count(other, -1)
        columns[row], columns[other] = columns[other], columns[row]
        count(row, 1)
        count(other, 1)
        return attacks(row) == attacks(other) == 2

    for row in range(n):
        for _ in range(min(40, 4 * (n - row))):
            other = row + stream.below(n - row)
            columns[row], columns[other] = columns[other], columns[row]
            if not attacks(row):
                break
        count(row, 1)
    for row in reversed(range(n)):
        others = (other for other in stream.shuffled(n) if other != row)
        while attacks(row) > 2:
            partner = next(others, None)
            if partner is None:
                return None
            if not swap(row, partner):
                swap(row, partner)
    return columns


@generator(
    name="diagonals",
    title="excluded diagonals",
    labels=labels("diagonals"),
    counts=lambda n: range(4 * n - 1),
    refuse=refuse_wide,
    mix=[
        Band("threshold", range(6, 12), lambda n: {"k": (0.6 * n, 1.2 * n)}),
        Band("hard", range(12, 17), lambda n: {"k": (0.6 * n, n)}),
    ],
)
def excluded_diagonals(stream: Stream, n: int, k: int) -> Queens:
    room = _Room(n)
    order: list[Given] = []
    for diagonal in stream.shuffled(2 * (2 * n - 1)):
        if len(order) == k:
            break
        is_difference, line = divmod(diagonal, 2 * n - 1)
        rows = range(max(0, line - n + 1), min(n, line + 1))
        if is_difference:
            if room.close([(row, row - (line - n + 1)) for row in rows]):
                order.append(Given("difference", (line - n + 1,)))
        elif room.close([(row, line - row) for row in rows]):
            order.append(Given("sum", (line,)))
    return Queens.with_diagonals(n, order, origin=Origin(placed=len(order)))


@generator(
    name="blocked",
    title="blocked queens",
    labels=labels("blocked squares"),
    counts=lambda n: range(max(0, n * (n - ROOM)) + 1),
    refuse=refuse_wide,
    mix=[
        Band("threshold", range(6, 13), lambda n: {"k": (n * (n - 5.5), n * (n - 4))}),
        Band("hard", range(14, 27), lambda n: {"k": (n * (n - 8), n * (n - 6))}),
    ],
)
def blocked_squares(stream: Stream, n: int, k: int) -> Queens:
    room = _Room(n)
    squares = (divmod(square, n) for square in stream.shuffled(n * n))
    blocked = list(islice((square for square in squares if room.close([square])), k))
    return Queens(n, blocked=blocked, origin=Origin(placed=len(blocked)))


class _Room:
    """How many squares are still open in each row and column."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.closed = bytearray(n * n)
        self.in_row, self.in_column = [n] * n, [n] * n

    def close(self, squares: list[Square]) -> bool:
        """Close squares that share no row or column, unless that leaves a line short."""
        fresh = [(row, column) for row, column in squares if not self.closed[row * self.n + column]]
        if any(self.in_row[row] <= ROOM or self.in_column[column] <= ROOM for row, column in fresh):
            return False
        for row, column in fresh:
            self.closed[row * self.n + column] = True
            self.in_row[row] -= 1
            self.in_column[column] -= 1
        return True
