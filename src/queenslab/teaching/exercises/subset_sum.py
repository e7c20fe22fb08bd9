"""Subset sum: count the non-empty choices of numbers that add up to a target.

For each different number, a candidate says how many of its copies to take. Passing the target
proves nothing when numbers can be negative; what prunes is the range that the rest can add.
"""

from collections import Counter
from collections.abc import Iterator
from math import comb, prod
from typing import NamedTuple

from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input


class Choice(NamedTuple):
    number: int
    taken: int
    adds: int
    ways: int


class SubsetSum(Exercise[Choice]):
    record_format = "count {}"

    def __init__(self, given: Input) -> None:
        n = given.number("N", 1, 20)
        self.missing = given.number("S", -1_000_000, 1_000_000)
        # With the large numbers first, the range of the rest narrows soonest.
        copies = Counter(sorted(given.numbers(n, -100_000, 100_000), key=abs, reverse=True))
        self.choices = [
            [Choice(x, taken, x * taken, comb(count, taken)) for taken in range(count + 1)]
            for x, count in copies.items()
        ]
        totals = [x * count for x, count in copies.items()]
        rests = [totals[position + 1 :] for position in range(len(totals))]
        self.least = [sum(x for x in rest if x < 0) for rest in rests]
        self.most = [sum(x for x in rest if x > 0) for rest in rests]

    def candidates(self) -> list[Choice]:
        return self.choices[len(self.path)]

    def promising(self, choice: Choice) -> bool:
        return self.in_reach(choice) and not self.ends_empty(choice)

    def in_reach(self, choice: Choice) -> bool:
        position = len(self.path)
        return self.least[position] <= self.missing - choice.adds <= self.most[position]

    def ends_empty(self, choice: Choice) -> bool:
        is_last = len(self.path) == len(self.choices) - 1
        return is_last and not choice.taken and not any(earlier.taken for earlier in self.path)

    def reason(self, choice: Choice) -> str:
        if self.in_reach(choice):
            return "the empty choice does not count"
        return f"the rest cannot add {self.missing - choice.adds}"

    def apply(self, choice: Choice) -> None:
        self.missing -= choice.adds

    def undo(self, choice: Choice) -> None:
        self.missing += choice.adds

    def goal(self) -> bool:
        return len(self.path) == len(self.choices)

    def record(self, before: tuple[float, ...]) -> tuple[float, ...]:
        return (sum(before) + prod(choice.ways for choice in self.path),)

    def output(self, search: Search[Choice]) -> Iterator[str]:
        count = sum(prod(choice.ways for choice in solution) for solution in search.solutions())
        yield str(count)

    def label(self, choice: Choice) -> str:
        return f"{choice.taken} × {choice.number}"
