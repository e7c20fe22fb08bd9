"""Insert operators: the highest and lowest value of a row of numbers, worked out from the left.

Equal operators are one candidate with a stock, so no expression is built twice.
"""

import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

from queenslab.errors import InputError
from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input

LARGEST_VALUE = 10**9


def divide(value: int, number: int) -> int:
    """Divide and round towards zero. Python's // would round down."""
    return value // number if value >= 0 else -(-value // number)


OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "×": operator.mul,
    "÷": divide,
}


class Operation(NamedTuple):
    sign: str
    number: int
    value: int


class InsertOperators(Exercise[Operation]):
    record_format = "highest {}, lowest {}"

    def __init__(self, given: Input) -> None:
        n = given.number("N", 2, 11)
        self.first, *self.rest = given.numbers(n, 1, 100)
        self.left = {sign: given.number(f"the count of {sign}", 0, n - 1) for sign in OPERATORS}
        if (total := sum(self.left.values())) != n - 1:
            raise given.error(f"the counts add up to {total}, expected N - 1 = {n - 1}")

    def candidates(self) -> list[Operation]:
        value = self.path[-1].value if self.path else self.first
        number = self.rest[len(self.path)]
        return [Operation(sign, number, work(value, number)) for sign, work in OPERATORS.items()]

    def promising(self, operation: Operation) -> bool:
        return self.left[operation.sign] > 0

    def reason(self, operation: Operation) -> str:
        return f"no {operation.sign} is left"

    def apply(self, operation: Operation) -> None:
        self.left[operation.sign] -= 1
        if abs(operation.value) > LARGEST_VALUE:
            start = " ".join(f"{sign} {number}" for sign, number, _ in self.path)
            raise InputError(f"{self.first} {start} is outside the limit of ±{LARGEST_VALUE:,}")

    def undo(self, operation: Operation) -> None:
        self.left[operation.sign] += 1

    def goal(self) -> bool:
        return len(self.path) == len(self.rest)

    def record(self, before: tuple[float, ...]) -> tuple[float, ...]:
        values = *before, self.path[-1].value
        return max(values), min(values)

    def output(self, search: Search[Operation]) -> Iterator[str]:
        values = [solution[-1].value for solution in search.solutions()]
        yield str(max(values))
        yield str(min(values))

    def label(self, operation: Operation) -> str:
        return f"{operation.sign} {operation.number} = {operation.value}"
