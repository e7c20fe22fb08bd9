"""What the user says about files that do not say it themselves."""

from dataclasses import dataclass, field

from queenslab.core.instance import LARGEST_NUMBER, whole_number
from queenslab.errors import InputError, brief, unknown
from queenslab.limits import MAX_BOARD_SIZE
from queenslab.problems import PROBLEMS
from queenslab.problems.sudoku.rules import SIDES


@dataclass
class Hints:
    diagonals: int | None = None
    """Take this many of an excluded-diagonals file's diagonals, from the first."""
    n: int | None = None
    """The size of a board whose file only lists squares."""
    base: int | None = None
    """Whether such a list counts from 0 or 1."""
    problem: str | None = None
    """What a drawn grid is."""
    alphabet: str | None = None
    """A Sudoku's symbols, from the lowest."""
    size_taken: bool = field(default=False, init=False)

    def take_size(self) -> int | None:
        self.size_taken = True
        return self.n

    def __post_init__(self) -> None:
        for flag, value, low, high in (
            ("--diagonals", self.diagonals, 0, LARGEST_NUMBER),
            ("-n", self.n, 1, MAX_BOARD_SIZE),
            ("--base", self.base, 0, 1),
        ):
            if value is not None:
                whole_number(flag, value, low, high)
        if self.problem is not None and self.problem not in PROBLEMS:
            raise unknown("problem", self.problem, PROBLEMS)
        symbols = self.alphabet
        if symbols is not None and not (
            len(symbols) in SIDES
            and len(set(symbols.upper())) == len(symbols)
            and symbols.isalnum()
        ):
            raise InputError(
                "--alphabet: expected 4, 9, 16 or 25 different letters and digits, such as "
                f"0123456789ABCDEF; found {brief(symbols)}"
            )
