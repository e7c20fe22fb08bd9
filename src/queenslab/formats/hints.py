"""What the user says about files that do not say it themselves."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hints:
    diagonals: int | None = None
    """Take this many of an excluded-diagonals file's diagonals, from the first."""
    n: int | None = None
    """The size of a board whose file only lists squares."""
    base: int | None = None
    """Whether such a list counts from 0 or 1."""
    problem: str | None = None
    alphabet: str | None = None
    """A large Sudoku's symbols, from the lowest."""
