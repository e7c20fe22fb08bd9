"""The entries for Sudoku in the table of formats, and the data files of other systems."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from math import isqrt
from typing import Any

from queenslab.errors import InputError, as_list, brief, setting, whole_number
from queenslab.formats.format import Format, Opening, ReadOptions, ReadResult
from queenslab.formats.grid_rows import EMPTY, is_rule
from queenslab.formats.lines import BadLine, Line, first_lines, is_title, stated_problem
from queenslab.formats.signs import BLOCKS, QUEENS, board_row, is_ruler, with_usual_signs
from queenslab.formats.statements import Statements, keys_in
from queenslab.problems.sudoku import pencil, reader, series
from queenslab.problems.sudoku.boxes import named_shape, with_boxes
from queenslab.problems.sudoku.rules import OBLONG_SIDES, SIDES, SQUARE_SIDES, Sudoku

_GRID_KEYS = ("start", "puzzle", "clues", "grid", "board", "x")


def _plain(lines: Iterator[Line], options: ReadOptions) -> tuple[list[Line], Iterator[Line]]:
    """The first lines and all of them, with the usual signs and without a saved game."""
    lines = series.without_saved_state(with_usual_signs(lines, options)[1])
    return (first := first_lines(lines)), chain(first, lines)


def _is_told(options: ReadOptions) -> bool:
    return bool(options.problem or options.params.keys() & {"alphabet", "boxes"})


def _fits_text(opening: Opening) -> bool:
    """Whether a row has a symbol that no drawn board has."""
    if with_usual_signs(iter([]), opening.options)[0] - {"empty"}:
        return False
    lines = _plain(iter(opening.lines), opening.options)[0]
    sides, has_symbols, has_blocks, widths = reader.sides_in(lines), False, False, []
    for _, text in lines:
        text = small[1] if (small := reader.SMALL.fullmatch(text)) else text
        squares = board_row(text) or []
        if not set(QUEENS).isdisjoint(squares):
            return False
        row = reader.whole_puzzle(text, sides) or reader.cells_of(text, sides) or []
        # Digits may be a board's labels, and X a Sudoku's blank: then a whole board decides.
        is_other = not (squares or is_ruler(text) or is_title(text))
        has_side = len(row) in (sides if is_other else SQUARE_SIDES)
        signs = set(row if has_side or len(row) > 35 else ())
        if not squares and len(signs) > 2 and (signs & set(EMPTY) or len(row) > 35):
            return True
        is_line = len(row) in (81, 256, 625) and len(lines) < len(row)
        has_symbols |= is_line or (bool(signs - set("01xX*" + EMPTY)) and len(text) > 3)
        if squares and len(text) > 3 and text.strip("# ") and not is_rule(text):
            has_blocks |= not set(BLOCKS).isdisjoint(squares)
            widths.append(len(squares))
    is_whole_board = has_blocks and len(widths) >= widths[-1]
    return (has_symbols and not is_whole_board) or (_is_told(opening.options) and bool(widths))


def _read(lines: Iterator[Line], options: ReadOptions, marks: bool = False) -> Iterator[Sudoku]:
    first, lines = _plain(lines, options)
    shape, alphabet = named_shape(options), _alphabet(options)
    named = shape[0] * shape[1] if shape else 0, len(alphabet or "")
    sides = reader.sides_in(first) + tuple(side for side in named if side in OBLONG_SIDES)
    written = pencil.read(lines) if marks else reader.read(lines, sides, alphabet)
    keeps_all = bool(stated_problem((text for _, text in first), ["sudoku"]))
    return series.puzzles(written, shape, _is_told(options), keeps_all)


def _alphabet(options: ReadOptions) -> str | None:
    if (symbols := options.params.get("alphabet")) is None:
        return None
    text = symbols if isinstance(symbols, str) else ""
    if len(text) not in SIDES or len(set(text.upper())) != len(text) or not text.isalnum():
        raise InputError(
            f"{setting('alphabet')}: expected as many different letters and digits as the "
            "Sudoku's side, "
            f"such as 0123456789ABCDEF; found {brief(symbols)}"
        )
    return text


def _fits_pencil(opening: Opening) -> bool:
    lines, is_sdx = _plain(iter(opening.lines), opening.options)[0], opening.suffix == ".sdx"
    return "alphabet" not in opening.options.params and pencil.shows(lines, is_sdx)


def _fits_dzn(opening: Opening) -> bool:
    keys = keys_in(opening)
    is_dzn = opening.suffix == ".dzn" or "format" in opening.options.params or "s" in keys
    return is_dzn and not keys.isdisjoint(_GRID_KEYS)


def _read_dzn(lines: Iterator[Line], options: ReadOptions) -> Iterator[Sudoku]:
    file = Statements(lines, ("n", "s", *_GRID_KEYS))
    if len(keys := [key for key in _GRID_KEYS if key in file]) != 1:
        raise InputError(f"expected one grid, such as start; found {' and '.join(keys) or 'none'}")
    line = file.line_of(keys[0])
    sides = {file.number("s", 1, 5) ** 2} if "s" in file else set()
    if not sides and not options.problem:
        raise BadLine(
            line, f"with no S, this grid may be no Sudoku; give {setting('problem', 'sudoku')}"
        )
    sides |= {file.number("n", 1, max(SIDES))} if "n" in file else set()
    if len(sides := sides or {isqrt(file.cell_count(keys[0])) or 1}) > 1:
        raise BadLine(line, "expected the side of a box as S, or of the grid as N = S × S")
    yield with_boxes(Sudoku(file.square(keys[0], sides.pop())), named_shape(options))


def _from_json(record: dict[str, Any], options: ReadOptions) -> ReadResult | None:
    """PyCSP3's data. Other programs save a Sudoku in the same way, under other keys."""
    keys = record.keys() - {"n", "name", "id", "solution", "difficulty"}
    is_sudoku = len(keys) == 1 and keys <= {"clues", "puzzle", "sudoku", "board"}
    if not is_sudoku or options.problem not in (None, "sudoku"):
        return None
    n, rows = whole_number("n", record.get("n", 9), 1, max(SIDES)), record[key := keys.pop()]
    puzzle = Sudoku([[0] * n] * n if rows is None else as_list(key, rows), name=record.get("name"))
    if "n" in record and n not in (puzzle.n, puzzle.box):
        raise InputError(f"n is {n}, but the clues have {puzzle.n} rows")
    if key == "board" and not options.problem and max(map(max, puzzle.grid)) < 3:
        wanted = setting("problem", "sudoku")
        raise InputError(f'this may be no Sudoku; give {wanted}, or list the "queens"')
    return ReadResult(with_boxes(puzzle, named_shape(options)), guess="a Sudoku in JSON")


def write(puzzle: Sudoku) -> Iterator[str]:
    if puzzle.content().keys() != {"grid"}:
        raise InputError("a drawn board cannot hold candidates or unusual boxes; use --to jsonl")
    yield "# problem: sudoku\n"
    for row in puzzle.grid:
        yield " ".join(str(x or ".").rjust(1 + (puzzle.n > 9)) for x in row) + "\n"


DATA_FORMATS = (
    Format("json", "a Sudoku in JSON", "sudoku", from_json=_from_json),
    Format("dzn", "MiniZinc data", "sudoku", (".dzn",), _fits_dzn, _read_dzn),
)
GRID_FORMATS = (
    Format("pencil", "pencil marks", "sudoku", (".sdx",), _fits_pencil, partial(_read, marks=True)),
    Format("sudoku", "Sudoku text", "sudoku", (".sdk", ".sdm", ".ss"), _fits_text, _read),
)
