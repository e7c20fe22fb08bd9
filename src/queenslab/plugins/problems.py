"""Random instances. Each depends on (generator, N, K, seed, sample) and on nothing else.

Stored studies rely on that: a generator whose method changes must take a new name.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from queenslab.core.stream import Stream
from queenslab.errors import InputError, unknown
from queenslab.problems import Instance, Origin
from queenslab.problems.queens import generators as queens
from queenslab.problems.queens import shapes
from queenslab.problems.sudoku import generators as sudoku
from queenslab.problems.sudoku.rules import SIDES


@dataclass(frozen=True)
class Generator:
    problem: str
    method: Callable[[int, int, Stream, Origin], Instance]
    counts: Callable[[int], range]
    """The K that it takes at a size: none where it cannot make that size."""
    places_queens: bool = False
    usual_counts: slice | None = None
    """Those of the `counts` that a grid has when it names none."""


GENERATORS = {
    "random": Generator(
        "queens", queens.random_queens, lambda n: range(n + 1), True, slice(1, None)
    ),
    "planted": Generator(
        "queens",
        queens.planted_queens,
        lambda n: range(0 if n in (2, 3) else n + 1),
        True,
        slice(1, None),
    ),
    "diagonals": Generator("queens", queens.excluded_diagonals, lambda n: range(4 * n - 1)),
    "blocked": Generator(
        "queens", queens.blocked_squares, lambda n: range(max(0, n * (n - queens.ROOM)) + 1)
    ),
    "shaped": Generator(
        "queens",
        shapes.shaped_board,
        lambda n: range(min(n, shapes.MOST_SHAPES) + 1 if n <= shapes.LARGEST else 0),
        usual_counts=slice(1, 4),
    ),
    "sudoku": Generator("sudoku", sudoku.clues, lambda n: range(n * n + 1 if n in SIDES else 0)),
}


def find_generator(name: str) -> Generator:
    if name not in GENERATORS:
        raise unknown("generator", name, GENERATORS)
    return GENERATORS[name]


def draw(generator: str, n: int, k: int, seed: int = 0, sample: int = 0) -> Instance:
    """One instance. K must be among the generator's `counts(n)`."""
    stream = Stream(f"{generator} {n} {k} {seed} {sample}")
    return GENERATORS[generator].method(n, k, stream, Origin(generator, k, k, seed, sample))


def redrawn(instance: Instance) -> Instance | None:
    """The instance as its origin draws it, if it does: a file may claim any origin."""
    name, k, _, seed, sample = instance.origin or Origin()
    if name is None or name not in GENERATORS or k is None or seed is None or sample is None:
        return None
    with suppress(InputError):
        if k in GENERATORS[name].counts(instance.n):
            drawn = draw(name, instance.n, k, seed, sample)
            return drawn if drawn == instance else None
    return None
