"""Files of queens or Sudoku, whose content alone tells their format and their problem."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice, pairwise

from queenslab.core.instance import Instance
from queenslab.errors import InputError, brief, whole_number
from queenslab.formats import jsonl
from queenslab.formats.hints import Hints, Took
from queenslab.formats.lines import BadLine, Line, at_line, is_comment, stripped
from queenslab.limits import LARGEST_NUMBER, MAX_BOARD_SIZE, MAX_DRAWN_SIZE
from queenslab.problems.board import cells
from queenslab.problems.queens import drawn, notation, param, squares
from queenslab.problems.queens.rules import Queens
from queenslab.problems.regions import reader as regions
from queenslab.problems.rows import EMPTY, is_rule
from queenslab.problems.sudoku import reader as sudoku
from queenslab.problems.sudoku.rules import SQUARE_SIDES as SIDES
from queenslab.problems.sudoku.rules import Sudoku

_OPENING_LINES = 1000
_CHARACTERS_LOOKED_AT = 2**20


def read(lines: Iterator[Line], hints: Hints) -> Iterator[Instance | Took]:
    """Whatever comes before the first line that shows a format is a title or a comment."""
    diagonals = _number(hints, "diagonals", "--diagonals", 0, LARGEST_NUMBER)
    base = _number(hints, "base", "--base", 0, 1)
    size = _size(hints.params.get("n"))
    alphabet = _alphabet(hints.params.get("alphabet"))
    opening = list(_opening(lines))
    lines = chain(opening, lines)
    form = _form([line.text.strip() for line in opening] or [""])
    if form == "json":
        return jsonl.read(lines, hints.problem)
    if hints.problem not in (None, Queens.problem, Sudoku.problem):
        raise InputError(f"{hints.problem} has no reader for files; give its instances as JSON")
    if form == "param":
        return param.read(stripped(lines), diagonals)
    if form == "csv":
        return squares.read(lines, size, base)
    if form == "fen":
        return notation.read_fen(stripped(lines))
    if form == "notation":
        return notation.read_squares(stripped(lines), size)
    return _read_grids(lines, hints.problem, alphabet)


def _number(hints: Hints, name: str, flag: str, low: int, high: int) -> int | None:
    value = hints.params.get(name)
    return None if value is None else whole_number(flag, value, low, high)


def _size(n: object) -> int | None:
    """Text with several sizes is meant for a grid."""
    if isinstance(n, str):
        n = int(n) if n.isdecimal() and len(n) < 19 else None
    return None if n is None else whole_number("-n", n, 1, MAX_BOARD_SIZE)


def _alphabet(symbols: str | None) -> str | None:
    if symbols is not None and not (
        len(symbols) in SIDES and len(set(symbols.upper())) == len(symbols) and symbols.isalnum()
    ):
        raise InputError(
            "--alphabet: expected 4, 9, 16 or 25 different letters and digits, such as "
            f"0123456789ABCDEF; found {brief(symbols)}"
        )
    return symbols


def _opening(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines up to the first that shows a format, if one comes soon enough."""
    for line in islice(lines, _OPENING_LINES):
        yield line
        with at_line(line.number):
            if any(begins(line.text.strip()) for begins in _FORMS.values()):
                return


def _form(texts: list[str]) -> str:
    if shown := next((form for form, begins in _FORMS.items() if begins(texts[-1])), None):
        return shown
    if any(map(notation.starts_with_square, texts)):
        return "notation"
    return "param" if param.is_statement(texts[-1]) else "grid"


def _begins_grid(text: str) -> bool:
    if is_rule(text) or (text.isdecimal() and len(text) < 4) or not text.strip("# "):
        return False
    if is_comment(text) and len(text) < 4:
        return False
    in_sudoku = len(sudoku.cells_of(text) or ()) in SIDES or sudoku.whole_puzzle(text)
    return bool(in_sudoku or drawn.cells_of(text))


_FORMS: dict[str, Callable[[str], object]] = {
    "json": jsonl.begins,
    "param": param.begins,
    "csv": squares.begins,
    "fen": notation.begins_fen,
    "notation": notation.begins_squares,
    "grid": _begins_grid,
}


def _read_grids(
    lines: Iterator[Line], problem: str | None, alphabet: str | None
) -> Iterator[Instance]:
    opening: list[Line] = []
    length = 0
    while length < _CHARACTERS_LOOKED_AT and (line := next(lines, None)):
        opening.append(line)
        length += len(line.text) + 100
    if not problem and not alphabet:
        _refuse_regions(opening)
    problem = problem or ("sudoku" if alphabet else _problem_of(opening))
    lines = chain(opening, lines)
    return sudoku.read(lines, alphabet) if problem == "sudoku" else drawn.read(lines)


def _refuse_regions(lines: list[Line]) -> None:
    """Numbered regions would pass for a full Sudoku. There, no two neighbours are alike."""
    try:
        grid = next(regions.grids(iter(lines)), [])
    except InputError:
        return
    doubled = {a for row in grid for a, b in pairwise(row) if a == b}
    if len(grid) > 3 and len(doubled) > 2:
        raise BadLine(lines[0].number, "this looks like a grid of regions; give --problem regions")


def _problem_of(lines: list[Line]) -> str:
    blank: list[tuple[int, int]] = []  # the line and width of each row that a board could have
    has_digits = has_blocks = False
    for number, text in lines:
        if stated := re.fullmatch(r"# *problem: *(queens|sudoku)", text):
            return stated[1]
        with at_line(number):
            squares = drawn.cells_of(text) or []
        row = sudoku.whole_puzzle(text) or sudoku.cells_of(text) or []
        clues = set(row if len(row) in SIDES or len(row) > 50 else ())
        if not set(drawn.QUEENS).isdisjoint(squares):
            return "queens"
        if not squares and len(clues) > 2 and clues & set(EMPTY):
            return "sudoku"
        has_digits |= bool(clues - set("01xX" + EMPTY)) and len(text) > 3
        has_blocks |= not set(drawn.BLOCKS).isdisjoint(squares) and _begins_grid(text)
        if squares and _begins_grid(text):
            blank.append((number, len(squares)))
    # Digits may be a board's rank numbers, and X a Sudoku's blank: a whole board decides.
    whole_board = has_blocks and blank and len(blank) >= blank[-1][1]
    if has_digits and not whole_board:
        return "sudoku"
    if has_blocks or not blank:
        return "queens"
    number, width = blank[0]
    if width in (16, 81, 256, 625) and len(blank) < width:
        return "sudoku"
    if width in SIDES:
        raise BadLine(
            number, "this grid could be queens or Sudoku; give --problem queens or --problem sudoku"
        )
    return "queens"


def write(instance: Instance) -> Iterator[str]:
    if not isinstance(instance, Queens | Sudoku):
        raise InputError(f"a drawn board cannot hold {instance.problem}; use --to jsonl")
    if isinstance(instance, Queens):
        if instance.excluded_sums or instance.excluded_differences:
            raise InputError("a drawn board cannot tell diagonals from blocks; use --to jsonl")
        if not set(instance.queens).isdisjoint(instance.blocked):
            raise InputError(
                "a drawn board cannot show a queen on a blocked square; use --to jsonl"
            )
    if instance.n > MAX_DRAWN_SIZE:
        raise InputError(f"a board of {instance.n} is too large to draw; use --to jsonl")
    width = 2 if isinstance(instance, Sudoku) and instance.n > 9 else 1
    yield f"# problem: {instance.problem}\n"
    for row in cells(instance):
        yield " ".join(cell.text.rjust(width) for cell in row) + "\n"
