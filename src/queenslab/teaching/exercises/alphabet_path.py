"""Alphabet path: the longest walk from the top left of a grid that meets no letter twice.

What a walk can still do depends only on its cell and its set of letters, so those two are the
key. A set of letters is a number with one bit for each.
"""

from collections.abc import Iterator

from queenslab.search import Search
from queenslab.teaching.exercises.exercise import Exercise
from queenslab.teaching.exercises.reading import Input


class AlphabetPath(Exercise[int]):
    record_format = "length {}"

    def __init__(self, given: Input) -> None:
        height, width = given.number("R", 1, 20), given.number("C", 1, 20)
        self.grid = [
            given.word(f"row {row + 1}", f"[A-Z]{{{width}}}", f"{width} capital letters")
            for row in range(height)
        ]
        self.letters = [1 << (ord(letter) - ord("A")) for letter in "".join(self.grid)]
        self.neighbours = [
            [
                r * width + c
                for r, c in ((row, col + 1), (row + 1, col), (row, col - 1), (row - 1, col))
                if 0 <= r < height and 0 <= c < width
            ]
            for row in range(height)
            for col in range(width)
        ]
        self.around = [sum({self.letters[cell] for cell in cells}) for cells in self.neighbours]
        self.different_letters = len(set(self.letters))
        self.used = 0

    def candidates(self) -> list[int]:
        return self.neighbours[self.path[-1]] if self.path else [0]

    def promising(self, cell: int) -> bool:
        return not self.used & self.letters[cell]

    def reason(self, cell: int) -> str:
        return "the letter is used"

    def apply(self, cell: int) -> None:
        self.used += self.letters[cell]

    def undo(self, cell: int) -> None:
        self.used -= self.letters[cell]

    def goal(self) -> bool:
        """The walk is stuck: every letter around it is used."""
        return bool(self.path) and not self.around[self.path[-1]] & ~self.used

    def key(self) -> int | None:
        # One number takes half the memory of a pair, and there can be a million.
        return self.path[-1] << 26 | self.used if self.path else None

    def score(self) -> int:
        return len(self.path)

    def bound(self) -> int:
        return self.different_letters

    def output(self, search: Search[int]) -> Iterator[str]:
        record = search.best()
        assert record, "every walk gets stuck"
        yield str(record[0])

    def label(self, cell: int) -> str:
        row, column = divmod(cell, len(self.grid[0]))
        return f"{self.grid[row][column]} at [{row}, {column}]"
