"""N and M: list the sequences of M numbers from a pool. Twelve variants are one tree.

Each different number is a candidate once, in rising order, so the lines come out sorted and no
line comes twice. The variants differ in the pool and in what is promising.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input

Pool = Literal["1..N", "N different numbers", "any N numbers"]
POOLS: tuple[Pool, ...] = ("1..N", "N different numbers", "any N numbers")


class Variant(NamedTuple):
    pool: Pool
    reuse: bool
    rising: bool

    @property
    def summary(self) -> str:
        kind = "combinations" if self.rising else "permutations"
        return f"{kind} of {self.pool}" + (", with reuse" if self.reuse else "")


VARIANTS = [
    Variant(pool, reuse, rising)
    for pool in POOLS
    for reuse in (False, True)
    for rising in (False, True)
]


class NAndM(Exercise[int]):
    def __init__(self, variant: Variant, given: Input) -> None:
        n = given.number("N", 1, 7 if variant.reuse and not variant.rising else 8)
        self.length = given.number("M", 1, n)
        pool = list(range(1, n + 1)) if variant.pool == "1..N" else given.numbers(n, 1, 10_000)
        if variant.pool == "N different numbers":
            given.require_different(pool)
        self.left = dict(Counter(sorted(pool * self.length if variant.reuse else pool)))
        self.rising = variant.rising

    def candidates(self) -> Iterator[int]:
        return iter(self.left)

    def promising(self, number: int) -> bool:
        falls = self.rising and self.path and number < self.path[-1]
        return self.left[number] > 0 and not falls

    def reason(self, number: int) -> str:
        return f"less than {self.path[-1]}" if self.left[number] else "used up"

    def apply(self, number: int) -> None:
        self.left[number] -= 1

    def undo(self, number: int) -> None:
        self.left[number] += 1

    def goal(self) -> bool:
        return len(self.path) == self.length

    def output(self, search: Search[int]) -> Iterator[str]:
        line = " ".join(["%d"] * self.length)
        return (line % solution for solution in search.solutions())
