"""Queens boards drawn in text."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from queenslab.errors import InputError
from queenslab.formats.hints import Doubt
from queenslab.formats.lines import Line, at_line
from queenslab.limits import MAX_DRAWN_SIZE, MAX_SQUARES, too_many_squares
from queenslab.problems.queens.rules import Queens
from queenslab.problems.rows import BARS, EMPTY, Row, fields, grids

QUEENS = "Qq♛♕"
BLOCKS = "Xx#"
_ROW = re.compile(
    f"[{re.escape(QUEENS + BLOCKS + EMPTY)}]+|[01.]+|[0{QUEENS}{BLOCKS}]+|[01{BLOCKS}]+"
)
DECORATION = re.compile(rf"[\s,;\[\]\"'{BARS}\ufe0e\ufe0f]+")
_LABELLED = re.compile(r"([0-9]{1,6})\b[:)]?\s*+([^0-9]++)\1?")
_REMARK = re.compile(r"\s#\s*+(?![QqXx]{2})[^\W\d_]{2}.*")
_WIDEST_SQUARE = 8


def cells_of(text: str) -> list[str] | None:
    """A row's squares, without bars, spaces, a remark or a number at its side."""
    if len(text) > _WIDEST_SQUARE * MAX_DRAWN_SIZE:
        raise _too_wide()
    text = _REMARK.sub("", text)
    labelled = _LABELLED.fullmatch(text)
    if labelled and labelled[2][0] not in ",;" and labelled[2].strip("] \t"):
        text = labelled[2].strip()
    cells = fields(text) or list(DECORATION.sub("", text))
    if not _ROW.fullmatch("".join(cells)):
        return None
    if len(cells) > MAX_DRAWN_SIZE and set(cells) != {"-"}:
        raise _too_wide()
    return cells


def _too_wide() -> InputError:
    return InputError(
        f"a line is too long; the limit for a drawn board is {MAX_DRAWN_SIZE:,} squares"
    )


def is_ruler(text: str) -> bool:
    """Whether it is the line of letters or numbers that names the columns."""
    labels = DECORATION.sub(" ", text[:1000]).lower().split()
    numbers = [str(number) for number in range(len(labels) + 1)]
    named = len(labels) > 2 and labels in (numbers[:-1], numbers[1:])
    return named or (len("".join(labels)) > 1 and ascii_lowercase.startswith("".join(labels)))


def read(lines: Iterator[Line], blocks_named: bool) -> Iterator[Queens | Doubt]:
    """`blocks_named` is whether the user has said which sign is a blocked square."""
    advice = '; if it has other signs, name them, as in --signs "queen=O,blocked=*"'
    lines = (line for line in lines if not is_ruler(line.text))
    for rows in grids(lines, cells_of, "squares", advice):
        cells = _without_frame(rows)
        with at_line(rows[0].number):
            if sum(len(row) - sum(map(row.count, EMPTY + "0")) for row in cells) > MAX_SQUARES:
                raise too_many_squares()
            queens, blocked = (
                [(r, c) for r, row in enumerate(cells) for c, x in enumerate(row) if x in signs]
                for signs in (QUEENS + "1", BLOCKS)
            )
            board = Queens(len(cells), queens, blocked)
        if blocked and not blocks_named and (doubt := _doubt(board, cells[blocked[0][0]])):
            yield Doubt(rows[0].number, doubt)
        yield board


def _doubt(board: Queens, row: str) -> str | None:
    """People draw an empty square or a queen with the signs of a blocked square, too."""
    sign = next(x for x in row if x in BLOCKS)
    if len(board.queens) + len(board.blocked) == board.n**2 > 1:
        cause, other = "no square is empty", "empty"
    elif not board.queens and len(board.blocked) == board.n > 3:
        if Queens(board.n, board.blocked).clash():
            return None
        cause, other = "those squares form a solution", "queen"
    else:
        return None
    return (
        f"{sign} was read as a blocked square, but then {cause}; say what it means with "
        f'--signs "{other}={sign}" or --signs "blocked={sign}"'
    )


def _without_frame(rows: list[Row]) -> list[str]:
    """A border of # all round is a frame: as blocked squares it would be a pointless board."""
    cells = ["".join(row.cells) for row in rows]
    border = cells[0] + cells[-1] + "".join(row[0] + row[-1] for row in cells)
    framed = len(cells) > 2 and set(border) == {"#"}
    return [row[1:-1] for row in cells[1:-1]] if framed else cells
