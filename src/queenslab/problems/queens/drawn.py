"""Queens boards drawn in text."""

import re
from collections.abc import Iterator

from queenslab.errors import InputError, setting
from queenslab.formats.format import Opening, ReadOptions
from queenslab.formats.grid_rows import EMPTY, Row, grids, is_rule
from queenslab.formats.lines import Line, at_line
from queenslab.formats.signs import BLOCKS, QUEENS, board_row, is_ruler, with_usual_signs
from queenslab.limits import MAX_DRAWN_SIZE, MAX_SQUARES, too_many_squares
from queenslab.problems.queens.rules import Queens

_X_IS_BLOCKED = "# X is a blocked square"
"""Written above a board that would otherwise be doubtful."""
_SUDOKU_SIDES = (4, 9, 16, 25)


def fits(opening: Opening) -> bool:
    lines = with_usual_signs(iter(opening.lines), opening.options)[1]
    return any(board_row(text) for _, text in lines if len(text) > 2 or not text.isdecimal())


def read(lines: Iterator[Line], options: ReadOptions) -> Iterator[Queens]:
    named, lines = with_usual_signs(lines, options)
    is_guessed = not options.problem and named <= {"empty"}

    def without_rulers() -> Iterator[Line]:
        for line in lines:
            named.update(["blocked"] if line.text == _X_IS_BLOCKED else [])
            yield from () if is_ruler(line.text) else [line]

    for rows in grids(without_rulers(), _squares_of, "squares", f"; {_other_signs()}"):
        cells = _without_frame(rows)
        with at_line(rows[0].number):
            if sum(len(row) - sum(map(row.count, EMPTY + "0")) for row in cells) > MAX_SQUARES:
                raise too_many_squares()
            queens, blocked = (
                [(r, c) for r, row in enumerate(cells) for c, x in enumerate(row) if x in signs]
                for signs in (QUEENS + "1", BLOCKS)
            )
            board = Queens(len(cells), queens, blocked)
            if "blocked" not in named and (doubt := _doubt_of_blocks(board, "".join(cells))):
                raise InputError(doubt)
            if board.n == 2 and "format" not in options.params and "".join(cells).isdecimal():
                either = f"{setting('format', 'pairs')} or {setting('format', 'board')}"
                raise InputError(f"this could be a list; give {either}")
            if is_guessed and not set("".join(cells)) & set(QUEENS + BLOCKS):
                _refuse_bare_doubts(board)
        yield board


def _squares_of(text: str) -> list[str] | None:
    cells = board_row(text)
    if cells and len(cells) > MAX_DRAWN_SIZE and set(cells) != {"-"}:
        limit = f"the limit for a drawn board is {MAX_DRAWN_SIZE:,} squares"
        raise InputError(f"a line is too long; {limit}")
    # Such a row would be passed over as a frame, whose two ends are alike.
    if is_rule(text) and text != text[::-1] and re.search(r"[-_] ?\*|\* ?[-_]|[-_] [+=]", text):
        raise InputError(f"cannot tell whether this is a frame or a row; {_other_signs()}")
    return cells


def _refuse_bare_doubts(board: Queens) -> None:
    """A grid of 0, 1 and dots does not say that it is a board."""
    if clash := board.clash():
        raise InputError(
            f"as a board of queens, {clash}; give {setting('problem', 'queens')} if that is "
            f"meant, or {setting('problem', 'colouring')} for a graph's adjacency matrix"
        )
    if board.n in _SUDOKU_SIDES:
        raise InputError(
            "this grid could be queens or Sudoku; "
            f"give {setting('problem', 'queens')} or {setting('problem', 'sudoku')}"
        )


def _doubt_of_blocks(board: Queens, signs: str) -> str | None:
    """People draw an empty square or a queen with the signs of a blocked square, too."""
    many = not board.queens and 2 * len(board.blocked) > board.n > 3
    if board.blocked and len(board.queens) + len(board.blocked) == board.n**2 > 1:
        cause, other = "no square is empty", "empty"
    elif many and not Queens(board.n, board.blocked).clash():
        cause, other = "those squares stand as queens would, with no two in a line", "queen"
    else:
        return None
    sign = next(x for x in signs if x in BLOCKS)
    either = " or ".join(setting("signs", f"{meaning}={sign}") for meaning in (other, "blocked"))
    return f"{sign} could be a blocked square, but {cause}; say what it means with {either}"


def _without_frame(rows: list[Row]) -> list[str]:
    """A border of # all round is a frame: as blocked squares it would be a pointless board."""
    cells = ["".join(row.cells) for row in rows]
    border = cells[0] + cells[-1] + "".join(row[0] + row[-1] for row in cells)
    framed = len(cells) > 2 and set(border) == {"#"}
    return [row[1:-1] for row in cells[1:-1]] if framed else cells


def write(board: Queens) -> Iterator[str]:
    if board.excluded_sums or board.excluded_differences:
        raise InputError("a drawn board cannot tell diagonals from blocks; use --to jsonl")
    if not set(board.queens).isdisjoint(board.blocked):
        raise InputError("a drawn board cannot show a queen on a blocked square; use --to jsonl")
    if board.n > MAX_DRAWN_SIZE:
        raise InputError(f"a board of {board.n} is too large to draw; use --to jsonl")
    yield "# problem: queens\n" + f"{_X_IS_BLOCKED}\n" * bool(_doubt_of_blocks(board, "X"))
    signs = dict.fromkeys(board.queens, "Q") | dict.fromkeys(board.blocked, "X")
    for row in range(board.n):
        yield " ".join(signs.get((row, column), ".") for column in range(board.n)) + "\n"


def _other_signs() -> str:
    return f"if it has other signs, name them, as in {setting('signs', 'queen=O,blocked=*')}"
