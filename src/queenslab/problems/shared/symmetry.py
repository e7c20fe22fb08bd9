"""The symmetries of a square board."""

from typing import NamedTuple

from queenslab.problems.shared.board import Square


class View(NamedTuple):
    """One symmetry of a board: whether to transpose it, then reverse its rows, and its columns."""

    transpose: bool
    reverse_rows: bool
    reverse_columns: bool

    def move(self, n: int, square: Square) -> Square:
        row, column = (square[1], square[0]) if self.transpose else square
        return (
            n - 1 - row if self.reverse_rows else row,
            n - 1 - column if self.reverse_columns else column,
        )


VIEWS = {
    "mirrored left to right": View(False, False, True),
    "mirrored top to bottom": View(False, True, False),
    "turned by 180 degrees": View(False, True, True),
    "transposed": View(True, False, False),
    "turned clockwise": View(True, False, True),
    "turned anticlockwise": View(True, True, False),
    "mirrored in the rising diagonal": View(True, True, True),
}
