"""Boards with structure, as people draw them. Uniformly random boards almost never have any."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice, product

from queenslab.core.generator import Band, Stream, generator
from queenslab.core.instance import Origin
from queenslab.problems.queens.generators import labels
from queenslab.problems.queens.rules import Queens
from queenslab.problems.shared.board import Square
from queenslab.problems.shared.symmetry import VIEWS

LARGEST = 1000
MOST_SHAPES = 20
TRIES = 20
"""For each shape, to find one that closes a new square and leaves every line an open one."""


@generator(
    name="shaped",
    title="shaped boards",
    labels=labels("shapes"),
    counts=lambda n: range(min(n, MOST_SHAPES) + 1 if n <= LARGEST else 0),
    usual_counts=slice(1, 4),
    mix=[
        Band("threshold", range(6, 12), lambda n: {"k": (1, 3)}),
        Band("counted", range(12, 15), lambda n: {"k": (1, 3)}),
        Band("counted", range(15, 17), lambda n: {"k": (1, 1)}),
        Band("counted", range(15, 17), lambda n: {"k": (1, 2)}),
    ],
)
def shaped_board(stream: Stream, n: int, k: int) -> Queens:
    """K shapes of blocked squares. On one board in four, each has its turned or mirrored copies."""
    views = list(VIEWS.values())
    view = views[stream.below(len(views))] if stream.below(4) == 0 else None
    blocked: set[Square] = set()
    placed = 0
    for _ in range(k):
        for _ in range(TRIES):
            squares = set(_SHAPES[stream.below(len(_SHAPES))](n, stream))
            while view and (copies := {view.move(n, square) for square in squares} - squares):
                squares |= copies
            if squares - blocked and not _closes_a_line(n, blocked | squares):
                blocked, placed = blocked | squares, placed + 1
                break
    return Queens(n, blocked=list(blocked), origin=Origin(placed=placed))


def _closes_a_line(n: int, blocked: set[Square]) -> bool:
    return any(n in Counter(lines).values() for lines in zip(*blocked, strict=True))


def _where(n: int, inside: Callable[[int, int], bool]) -> Iterable[Square]:
    return (square for square in product(range(n), range(n)) if inside(*square))


def _up_to(most: float, stream: Stream) -> int:
    return 1 + stream.below(int(most))


def _stretch(n: int, length: int, stream: Stream) -> range:
    start = stream.below(n - length + 1)
    return range(start, start + length)


def _rectangle(n: int, stream: Stream) -> Iterable[Square]:
    rows, columns = (_stretch(n, _up_to(0.6 * n, stream), stream) for _ in range(2))
    return product(rows, columns)


def _confined(n: int, stream: Stream) -> Iterable[Square]:
    """Some rows keep only a few columns, about as many as they need; or some columns, rows."""
    count = min(n, 1 + _up_to(n / 4, stream))
    kept = min(n, count + stream.below(2))
    if stream.below(3) == 0:
        lines, allowed = set(_stretch(n, count, stream)), set(_stretch(n, kept, stream))
    else:
        lines, allowed = (set(islice(stream.shuffled(n), size)) for size in (count, kept))
    squares = product(lines, set(range(n)) - allowed)
    return squares if stream.below(4) else ((row, column) for column, row in squares)


def _stripes(n: int, stream: Stream) -> Iterable[Square]:
    """One band of diagonals, or several at equal distances."""
    width, sign = _up_to(n / 3, stream), 1 - 2 * stream.below(2)
    period = 2 * n if stream.below(2) else width + _up_to(n, stream)
    shift = stream.below(period)
    return _where(n, lambda row, column: (row + sign * column + shift) % period < width)


def _diamond(n: int, stream: Stream) -> Iterable[Square]:
    """Measured in half squares, so that it can lie in the middle of an even board."""
    down, across = (n - 1, n - 1) if stream.below(2) else (stream.below(2 * n) for _ in range(2))
    radius = _up_to(0.8 * n, stream)
    return _where(n, lambda row, column: abs(2 * row - down) + abs(2 * column - across) <= radius)


def _triangle(n: int, stream: Stream) -> Iterable[Square]:
    top, left = ((n - 1) * stream.below(2) for _ in range(2))
    side = _up_to(0.75 * n, stream)
    return _where(n, lambda row, column: abs(row - top) + abs(column - left) < side)


def _tiles(n: int, stream: Stream) -> Iterable[Square]:
    """Square tiles: every second, third or fourth in a row, staggered as on a chessboard or not."""
    side, period, staggered = _up_to(n / 4, stream), 1 + _up_to(3, stream), stream.below(2)
    shift = stream.below(period)

    def tiled(row: int, column: int) -> bool:
        down, across = row // side, column // side + shift
        return (down + across) % period == 0 if staggered else down % period == across % period == 0

    return _where(n, tiled)


# Confinement comes twice: it is the shape whose effect shows latest in a search.
_SHAPES = (_rectangle, _confined, _confined, _stripes, _diamond, _triangle, _tiles)
