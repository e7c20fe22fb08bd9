"""Max difference: order the numbers so that the gaps between neighbours add up to the most.

Branch and bound: a number that is left adds at most its widest gap to any number.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input


class MaxDifference(Exercise[int]):
    record_format = "sum {}"

    def __init__(self, given: Input) -> None:
        numbers = given.numbers(given.number("N", 3, 8), -100, 100)
        self.left = Counter(sorted(numbers))
        self.widest = {x: max(abs(x - other) for other in numbers) for x in numbers}

    def candidates(self) -> Iterator[int]:
        return iter(self.left)

    def promising(self, number: int) -> bool:
        return self.left[number] > 0

    def reason(self, number: int) -> str:
        return "used up"

    def apply(self, number: int) -> None:
        self.left[number] -= 1

    def undo(self, number: int) -> None:
        self.left[number] += 1

    def goal(self) -> bool:
        return self.left.total() == 0

    def score(self) -> int:
        return sum(abs(a - b) for a, b in pairwise(self.path))

    def bound(self) -> int:
        return self.score() + sum(self.widest[number] for number in self.left.elements())

    def output(self, search: Search[int]) -> Iterator[str]:
        record = search.best()
        assert record, "any order is a solution"
        yield str(record[0])
