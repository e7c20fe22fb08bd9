"""The shape of a written Sudoku's boxes, as its frame shows it or the user names it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from queenslab.errors import InputError, brief, setting
from queenslab.formats.format import ReadOptions
from queenslab.formats.grid_rows import BARS, Row
from queenslab.problems.sudoku.rules import (
    OBLONG_SIDES,
    SIDES,
    Marked,
    Shape,
    Sudoku,
    possible_shapes,
)

_DIVIDERS = (r"\|\||[┃║]", f"[{BARS}!]", " {2,}", " ")
"""From the strongest."""


class Written(NamedTuple):
    """A puzzle as a reader found it."""

    rows: list[Row]
    grid: list[list[int]]
    candidates: Sequence[Marked] = ()
    alphabet: Sequence[str] = ()
    is_bare: bool = False
    """Whether nothing but its side suggests a Sudoku."""


def named_shape(options: ReadOptions) -> Shape | None:
    if (text := options.params.get("boxes")) is None:
        return None
    match = re.fullmatch(r"\s*([2-6])\s*[x×]\s*([2-6])\s*", str(text), re.I)
    if not match or int(match[1]) * int(match[2]) not in SIDES:
        raise InputError(
            f"{setting('boxes')}: expected a box's rows and columns, as in 3x2, not {brief(text)}"
        )
    return int(match[1]), int(match[2])


def with_boxes(puzzle: Sudoku, shape: Shape | None) -> Sudoku:
    """With no shape known it keeps the usual one, unless its clues rule that out."""
    if puzzle.box:
        return puzzle
    if shape:
        return replace(puzzle, box_shape=shape)
    for other in possible_shapes(puzzle.n) if puzzle.clash() else ():
        if not replace(puzzle, box_shape=other).clash():
            usual, fitting = ("{}x{}".format(*x) for x in (puzzle.box_shape, other))
            raise InputError(
                f"the clues clash in boxes of {usual} rows and columns, but not in {fitting}; "
                f"give {setting('boxes', fitting)} or {setting('boxes', usual)}"
            )
    return puzzle


def drawn_shape(rows: list[Row]) -> Shape | None:
    """Square boxes can only lie one way. A box has as many rows as there are boxes across."""
    if (n := len(rows)) not in OBLONG_SIDES or rows[0].number == rows[-1].number:
        return None
    for divider in _DIVIDERS:
        parted = [re.split(divider, row.text.partition("#")[0].strip(f"{BARS} ")) for row in rows]
        across = {len(groups) for groups in parted}
        even = len({len(group.split()) for groups in parted for group in groups}) == 1
        if len(across) == 1 and (even or divider[0] != " ") and _divides(high := across.pop(), n):
            return high, n // high
    gaps = [below.number - above.number for above, below in pairwise(rows)]
    starts = [index for index, gap in enumerate(gaps, 1) if gap > min(gaps)]
    if starts and _divides(high := starts[0], n) and starts == list(range(high, n, high)):
        return high, n // high
    return None


def shows_boxes(rows: list[Row]) -> bool:
    """The bars of a jigsaw do not: they part its rows unevenly."""
    groups = [x.split() for row in rows for x in re.split(_DIVIDERS[1], row.text.strip(BARS))]
    widths = {len(words) if len(words) != 1 else len(words[0]) for words in groups}
    return len(widths) == 1 and _divides(widths.pop(), len(rows))


def _divides(part: int, n: int) -> bool:
    return 1 < part < n and n % part == 0
