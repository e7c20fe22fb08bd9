"""Which of a file's grids are puzzles, as it may also hold their solutions or a saved game."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from queenslab.errors import InputError, setting
from queenslab.formats.lines import BadLine, Line, at_line
from queenslab.problems.sudoku.boxes import Written, drawn_shape, with_boxes
from queenslab.problems.sudoku.rules import Shape, Sudoku

_SECTION = re.compile(r"\[\s*([A-Za-z][A-Za-z ]+[0-9]*)\s*\]")
_NO_PUZZLE = re.compile(r"state|solution|pencil ?marks|colou?rs|properties", re.I)


def without_saved_state(lines: Iterator[Line]) -> Iterator[Line]:
    """Beside `[Puzzle]`, a program's file has sections such as `[State]` for the game so far."""
    opening = list(islice(lines, 100))
    has_puzzle, skipping = any(x.text.lower().startswith("[puzzle]") for x in opening), False
    for line in chain(opening, lines):
        if line.text[0] == "[" and (section := _SECTION.fullmatch(line.text.rstrip(",;\t"))):
            if section[1].lower() == "candidates":
                raise BadLine(line.number, "these may change the puzzle; keep it or them, not both")
            skipping = has_puzzle and _NO_PUZZLE.fullmatch(section[1].strip()) is not None
        if not skipping:
            yield line


def puzzles(
    found: Iterator[Written], shape: Shape | None, is_told: bool, keeps_all: bool
) -> Iterator[Sudoku]:
    """`is_told` is whether the file is known to hold Sudoku. With `keeps_all`, each grid is one."""
    previous, kinds = None, set[bool]()
    for rows, grid, candidates, alphabet, is_bare in found:
        with at_line(rows[0].number):
            puzzle = Sudoku(grid, candidates=candidates, alphabet=alphabet)
            puzzle = with_boxes(puzzle, shape or drawn_shape(rows))
            is_full = all(map(all, puzzle.grid))
            goes_on = previous is not None and _goes_on(previous, puzzle)
            if goes_on and is_full and not keeps_all and not puzzle.clash():
                previous = None  # It is the solution of the puzzle before it.
                continue
            if is_bare and not is_told:
                _refuse_doubts(puzzle, not kinds, goes_on or (not is_full) in kinds)
        kinds.add(is_full)
        previous = puzzle
        yield puzzle


def _refuse_doubts(puzzle: Sudoku, is_first: bool, is_played: bool) -> None:
    # A proper Sudoku has all its symbols among the clues, or all but one.
    if is_first and (symbols := len({0}.union(*puzzle.grid)) - 1) < 3:
        what = ("no clue", "only one symbol", "only two symbols")[symbols]
        raise InputError(
            f"as a Sudoku, this grid would have {what}; give {setting('problem', 'sudoku')}, "
            "or if it is a board of queens, name its signs, as in "
            + setting("signs", "queen=1,blocked=2")
        )
    if clash := puzzle.clash():
        raise InputError(
            f"as a Sudoku, {clash}; give {setting('problem', 'sudoku')} if that is meant, or else "
            f"{setting('problem', 'quasigroup')} for a Latin square, "
            f"{setting('problem', 'regions')}, or {setting('format', 'pencil')}"
        )
    if is_played:
        raise InputError(
            "this file seems to have solutions or unfinished games among its puzzles; remove "
            f"them, or give {setting('problem', 'sudoku')} to read them as puzzles too"
        )


def _goes_on(before: Sudoku, after: Sudoku) -> bool:
    """Whether it has all the clues of the one before, and more."""
    if before.n != after.n or before.grid == after.grid:
        return False
    pairs = zip(chain(*before.grid), chain(*after.grid), strict=True)
    return all(old in (0, new) for old, new in pairs) and any(map(any, before.grid))
