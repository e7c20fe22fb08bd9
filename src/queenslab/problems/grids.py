"""Drawn grids: telling queens from Sudoku, and drawing either."""

import re
from collections.abc import Iterator
from itertools import chain

from queenslab.errors import InputError
from queenslab.formats.hints import Hints
from queenslab.formats.lines import BadLine, Line, at_line, is_comment
from queenslab.formats.rows import EMPTY, is_rule
from queenslab.limits import MAX_DRAWN_SIZE
from queenslab.problems import Instance, Queens, Sudoku
from queenslab.problems.drawing import cells
from queenslab.problems.queens import drawn as board
from queenslab.problems.sudoku import reader as sudoku
from queenslab.problems.sudoku.rules import SIDES

_CHARACTERS_LOOKED_AT = 2**20


def begins(text: str) -> bool:
    if is_rule(text) or (text.isdecimal() and len(text) < 4) or not text.strip("# "):
        return False
    if is_comment(text) and len(text) < 4:
        return False
    in_sudoku = len(sudoku.cells_of(text) or ()) in SIDES or sudoku.whole_puzzle(text)
    return bool(in_sudoku or board.cells_of(text))


def read(lines: Iterator[Line], hints: Hints) -> Iterator[Instance]:
    opening: list[Line] = []
    length = 0
    while length < _CHARACTERS_LOOKED_AT and (line := next(lines, None)):
        opening.append(line)
        length += len(line.text) + 100
    problem = hints.problem or ("sudoku" if hints.alphabet else _problem_of(opening))
    lines = chain(opening, lines)
    return sudoku.read(lines, hints.alphabet) if problem == "sudoku" else board.read(lines)


def _problem_of(lines: list[Line]) -> str:
    blank: list[tuple[int, int]] = []  # the line and width of each row that a board could have
    has_digits = has_blocks = False
    for number, text in lines:
        if stated := re.fullmatch(r"# *problem: *(queens|sudoku)", text):
            return stated[1]
        with at_line(number):
            squares = board.cells_of(text) or []
        row = sudoku.whole_puzzle(text) or sudoku.cells_of(text) or []
        clues = set(row if len(row) in SIDES or len(row) > 50 else ())
        if not set(board.QUEENS).isdisjoint(squares):
            return "queens"
        if not squares and len(clues) > 2 and clues & set(EMPTY):
            return "sudoku"
        has_digits |= bool(clues - set("01xX" + EMPTY)) and len(text) > 3
        has_blocks |= not set(board.BLOCKS).isdisjoint(squares) and begins(text)
        if squares and begins(text):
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
