"""Random graphs."""

from itertools import islice
from math import isqrt

from queenslab import Band, InputError, Stream, generator
from queenslab.problems.colouring.reader import check_size
from queenslab.problems.colouring.rules import Colouring


@generator(
    title="random graph colouring",
    labels={"n": "vertices", "degree": "mean degree", "colours": "colours"},
    mix=[
        Band(
            "threshold",
            range(6, 15),
            lambda n: {"degree": (2.3 + n / 14, 3.3 + n / 14), "colours": (3, 3)},
        ),
        Band("threshold", range(5, 13), lambda n: {"degree": (1.0, 2.2), "colours": (2, 2)}),
        Band("hard", range(20, 41), lambda n: {"degree": (3.6, 4.5), "colours": (3, 3)}),
        Band("hard", range(19, 25), lambda n: {"degree": (6.2, 7.3), "colours": (4, 4)}),
    ],
)
def graph(stream: Stream, n: int, degree: float = 4.5, colours: int = 3) -> Colouring:
    """N × degree / 2 edges, drawn uniformly. The defaults lie near the threshold."""
    if degree < 0:
        raise InputError(f"degree: expected 0 or more, found {degree:g}")
    check_size(n, 0, colours)
    count = int(n * min(degree, n - 1) / 2 + 0.5)
    check_size(n, count, colours)
    pairs = islice(stream.shuffled(n * (n - 1) // 2), count)
    return Colouring(n, [_pair(index) for index in pairs], colours)


def _pair(index: int) -> tuple[int, int]:
    """In the order (0, 1), (0, 2), (1, 2), (0, 3) and so on."""
    larger = (1 + isqrt(1 + 8 * index)) // 2
    return index - larger * (larger - 1) // 2, larger
