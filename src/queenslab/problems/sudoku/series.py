"""Which of a file's grids are puzzles, as it may also hold their solutions or a saved game."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from queenslab.formats.hints import Doubt
from queenslab.formats.lines import BadLine, Line, at_line
from queenslab.problems.sudoku.boxes import Written, drawn_shape, with_boxes
from queenslab.problems.sudoku.rules import OBLONG_SIDES, Shape, Sudoku

_SECTION = re.compile(r"\[\s*([A-Za-z][A-Za-z ]+[0-9]*)\s*\]")
_NO_PUZZLE = re.compile(r"state|solution|pencil ?marks|candidates|colou?rs|properties", re.I)
_IF_A_BOARD = 'if it is a board of queens, name its signs, as in --signs "queen=1,blocked=2"'


def without_saved_state(lines: Iterator[Line]) -> Iterator[Line]:
    """Beside `[Puzzle]`, a program's file has sections such as `[State]` for the game so far."""
    opening = list(islice(lines, 100))
    has_puzzle, skipping = any(x.text.lower().startswith("[puzzle]") for x in opening), False
    for line in chain(opening, lines):
        if line.text[0] == "[" and (section := _SECTION.fullmatch(line.text.rstrip(",;\t"))):
            skipping = has_puzzle and _NO_PUZZLE.fullmatch(section[1].strip()) is not None
        if not skipping:
            yield line


def puzzles(
    found: Iterator[Written], shape: Shape | None, sure: bool, keeps_all: bool
) -> Iterator[Sudoku | Doubt]:
    """`sure` is whether the file is known to hold Sudoku. With `keeps_all`, each grid is one."""
    previous, kinds = None, set[bool]()
    for written in found:
        rows, grid, candidates, alphabet = written
        with at_line(number := rows[0].number):
            puzzle = Sudoku(grid, candidates=candidates, alphabet=alphabet)
            puzzle = with_boxes(puzzle, shape or drawn_shape(rows))
        is_full = all(map(all, puzzle.grid))
        goes_on = previous is not None and _goes_on(previous, puzzle)
        if goes_on and is_full and not keeps_all and not puzzle.clash():
            yield Doubt(number, "each full grid that solves the puzzle before it is left out")
            previous = None
            continue
        kinds.add(is_full)
        if not keeps_all and (goes_on or len(kinds) > 1):
            yield Doubt(
                number,
                "this file seems to have solutions or unfinished games among its puzzles, and "
                "they were read as puzzles too; remove them, or add the line `# problem: sudoku`",
            )
        if not sure:
            yield from _doubts_of_problem(number, puzzle)
        if not keeps_all and _repeats(grid) > puzzle.n // 2:
            yield Doubt(
                number,
                "as a Sudoku, this has many clues that clash; if it is something else, give "
                "--format pencil, --problem regions or --signs",
            )
        previous = puzzle
        yield puzzle


def _repeats(grid: list[list[int]]) -> int:
    """A slip of the hand makes one or two, and a misread file many."""
    lines = [*grid, *map(list, zip(*grid, strict=True))]
    return sum(len(line) - line.count(0) - len({0, *line}) + 1 for line in lines)


def _goes_on(before: Sudoku, after: Sudoku) -> bool:
    """Whether it has all the clues of the one before, and more."""
    if before.n != after.n or before.grid == after.grid:
        return False
    pairs = zip(chain(*before.grid), chain(*after.grid), strict=True)
    return all(old in (0, new) for old, new in pairs) and any(map(any, before.grid))


def _doubts_of_problem(number: int, puzzle: Sudoku) -> Iterator[Doubt]:
    """A proper Sudoku has all its symbols among the clues, or all but one."""
    if (symbols := len({0}.union(*puzzle.grid)) - 1) > 2:
        return
    what = ("no clue", "only one symbol", "only two symbols")[symbols]
    advice = f"give --problem sudoku, or {_IF_A_BOARD}"
    if puzzle.n in OBLONG_SIDES:
        raise BadLine(number, f"as a Sudoku, this grid would have {what}; {advice}")
    yield Doubt(number, f"this was read as a Sudoku with {what}; {advice}")
