"""A grid of (N, K) cells, and the instances to draw in each."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from queenslab.core.instance import LARGEST_NUMBER, whole_number
from queenslab.errors import InputError, brief
from queenslab.limits import (
    MAX_BOARD_SIZE,
    MAX_GRID_CELLS,
    MAX_GRID_INSTANCES,
    MAX_SQUARES,
)
from queenslab.plugins.problems import draw, find_generator
from queenslab.problems import Instance
from queenslab.problems.queens.rules import check_free_squares

Numbers = int | str | Iterable[int]
"""One number, several, or text such as `8,12,16`, `1..30` or `8..80:4`."""


class Recipe(NamedTuple):
    """All that a generated instance depends on."""

    generator: str
    n: int
    k: int
    seed: int
    sample: int

    def draw(self) -> Instance:
        return draw(*self)


class Grid:
    """Random instances: `samples` for each size in `n` and each count in `k`.

    `free` gives the counts as N − K instead. Cells that the generator cannot make are left out.
    """

    def __init__(
        self,
        n: Numbers,
        k: Numbers | None = None,
        *,
        free: Numbers | None = None,
        samples: int = 30,
        seed: int = 0,
        generator: str = "random",
    ) -> None:
        self.generator = generator
        self._method = find_generator(generator)
        self.problem = self._method.problem
        self.samples = whole_number("--samples", samples, 1, MAX_GRID_INSTANCES)
        self.seed = whole_number("--seed", seed, 0, LARGEST_NUMBER)
        if k is not None and free is not None:
            raise InputError("give -k or --free, not both")
        implied = self._method.usual_counts if free is None else self._method.places_queens
        if k is None and not implied:
            raise InputError(f"the {generator} generator needs -k, as in -k 10 or -k 5..20")
        self._sizes = _numbers("-n", n, 1, MAX_BOARD_SIZE)
        self._counts = None if k is None else _numbers("-k", k, 0, MAX_SQUARES)
        self._free = None if free is None else _numbers("--free", free, 0, MAX_BOARD_SIZE)
        self._cell_count = self._count_cells()

    def _counts_at(self, n: int) -> Iterable[int]:
        allowed = self._method.counts(n)
        if self._free is not None:
            return [n - free for free in self._free if n - free in allowed]
        if self._counts is None:
            return allowed[self._method.usual_counts or slice(0)]
        return [k for k in self._counts if k in allowed]

    def _count_cells(self) -> int:
        if len(self._sizes) * len(self._counts or self._free or [0]) > 10 * MAX_GRID_CELLS:
            raise InputError(f"the grid has too many cells; the limit is {MAX_GRID_CELLS:,}")
        cells = 0
        for n in self._sizes:
            counts = list(self._counts_at(n))
            cells += len(counts)
            if cells > MAX_GRID_CELLS:
                raise InputError(f"the grid has too many cells; the limit is {MAX_GRID_CELLS:,}")
            if counts:
                check_free_squares(n, min(counts) if self._method.places_queens else 0)
        if not cells:
            n = self._sizes[0]
            allowed = self._method.counts(n)
            takes = f"takes K from 0 to {allowed[-1]}" if allowed else "makes no instance"
            raise InputError(f"the grid is empty: at N = {n}, {self.generator} {takes}")
        if cells * self.samples > MAX_GRID_INSTANCES:
            raise InputError(
                f"the grid has {cells * self.samples:,} instances; "
                f"the limit is {MAX_GRID_INSTANCES:,}"
            )
        return cells

    def recipes(self) -> Iterator[Recipe]:
        for n in self._sizes:
            for k in self._counts_at(n):
                for sample in range(self.samples):
                    yield Recipe(self.generator, n, k, self.seed, sample)

    def flags(self) -> list[str]:
        """The same grid on a command line."""
        words = ["--generator", self.generator]
        for flag, numbers in ("-n", self._sizes), ("-k", self._counts), ("--free", self._free):
            words += [flag, _as_text(numbers)] if numbers else []
        return [*words, "--samples", str(self.samples), "--seed", str(self.seed)]

    def __iter__(self) -> Iterator[Instance]:
        return (recipe.draw() for recipe in self.recipes())

    def __len__(self) -> int:
        return self._cell_count * self.samples

    def __repr__(self) -> str:
        return f"<Grid of {len(self):,} {self.generator} instances in {self._cell_count:,} cells>"


def _numbers(flag: str, numbers: Numbers, low: int, high: int) -> list[int]:
    """The numbers in the order given, without repeats."""
    if isinstance(numbers, str):
        numbers = chain(*[_range(flag, part, low, high) for part in numbers.split(",")])
    elif not isinstance(numbers, Iterable):
        numbers = [numbers]
    listed = list(islice(numbers, MAX_GRID_CELLS + 1))
    if not 1 <= len(listed) <= MAX_GRID_CELLS:
        raise InputError(f"{flag}: give from 1 to {MAX_GRID_CELLS:,} numbers")
    return list(dict.fromkeys(whole_number(flag, number, low, high) for number in listed))


def _as_text(numbers: list[int]) -> str:
    if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        return f"{numbers[0]}..{numbers[-1]}"
    return ",".join(map(str, numbers))


def _range(flag: str, text: str, low: int, high: int) -> range:
    number = r"\s*(-?[0-9]{1,18})\s*"
    match = re.fullmatch(rf"{number}(?:\.\.{number}(?::{number})?)?", text)
    if not match:
        raise InputError(f"{flag}: cannot read {brief(text)}; write 30, 8,12,16, 1..30 or 8..80:4")
    first, last = (
        whole_number(flag, int(end), low, high) for end in (match[1], match[2] or match[1])
    )
    step = int(match[3] or 1)
    if last < first or step < 1:
        raise InputError(f"{flag}: {brief(text)} is empty; a range runs upward, as in 8..80:4")
    return range(first, last + 1, step)
