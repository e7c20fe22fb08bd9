"""Good sequence: the least N digits from 1, 2 and 3 in which no block follows a copy of itself.

The path has no such pair, so a new one would end at the new digit. Digits are tried upward, so
the first solution is the least.
"""

from collections.abc import Iterator

from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input


class GoodSequence(Exercise[str]):
    def __init__(self, given: Input) -> None:
        self.length = given.number("N", 1, 80)

    def candidates(self) -> str:
        return "123"

    def promising(self, digit: str) -> bool:
        return self.doubled_block(digit) is None

    def reason(self, digit: str) -> str:
        return f"{self.doubled_block(digit)} would follow itself"

    def goal(self) -> bool:
        return len(self.path) == self.length

    def output(self, search: Search[str]) -> Iterator[str]:
        yield "".join(next(search.solutions()))

    def doubled_block(self, digit: str) -> str | None:
        digits = "".join(self.path) + digit
        blocks = (digits[-size:] for size in range(1, len(digits) // 2 + 1))
        return next((block for block in blocks if digits.endswith(block * 2)), None)
