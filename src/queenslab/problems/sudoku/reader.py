"""Sudoku as people write it: a puzzle a line, rows, a drawn grid, or a column of a CSV file."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from math import isqrt
from string import ascii_uppercase, digits

from queenslab.errors import InputError, brief
from queenslab.formats.lines import BadLine, Line, at_line, is_comment, is_heading
from queenslab.formats.table import Table, header_words
from queenslab.problems.rows import BARS, EMPTY, Row, fields, grids, is_rule
from queenslab.problems.sudoku.rules import SQUARE_SIDES as SIDES
from queenslab.problems.sudoku.rules import Sudoku

_COLUMN_NAMES = dict.fromkeys(
    (
        "puzzle",
        "puzzles",
        "quiz",
        "quizzes",
        "question",
        "sudoku",
        "grid",
        "board",
        "problem",
        "clues",
    ),
    "puzzle",
)
_BLANKS = EMPTY + "*"
_SIGNS = f"0-9A-Za-z{re.escape(_BLANKS)}"
_REMARK = re.compile(r"(?<=[0-9.|])(\s+[A-Za-z][a-z]{2}|\s*:\s*[0-9]+\b(?![.:])).*|#.*")
_LONG_WORD = re.compile(f"[{_SIGNS}]{{50,}}")
_WHOLE_SIZES = (81, 256, 625)
_SMALL = re.compile(r"([0-4.]{16})(?:[\s:,;#].*)?")
_DECORATION = re.compile(rf"[\s,;+!\[\]\"'{BARS}]+")


def _is_header(text: str, below: list[Line]) -> bool:
    """A title may have the same words, but then no line below has as many fields."""
    words = header_words(text)
    if not any(word in _COLUMN_NAMES or word.startswith("solution") for word in words):
        return False
    with_puzzles = [
        line.text for line in below if _SMALL.search(line.text) or _LONG_WORD.search(line.text)
    ]
    return len(words) > 1 and any(re.search("[,;\t]", text) for text in with_puzzles)


def whole_puzzle(text: str) -> list[str] | None:
    """The cells of a line that holds a puzzle of 9×9 or more, whatever stands beside it."""
    if is_comment(text) or is_rule(text) or len(text) > 10_000:
        return None
    if word := _LONG_WORD.search(text):  # Only the first: a second is its solution.
        return list(word[0]) if len(word[0]) in _WHOLE_SIZES else None
    cells = _split(_without_remark(text))
    plain = cells and len(cells) in _WHOLE_SIZES and re.fullmatch("[0-9.]+", "".join(cells))
    return cells if plain else None


def cells_of(text: str) -> list[str] | None:
    """The cells of one row. Letters count only in even groups of one case: words do not."""
    if is_comment(text) or len(text) > 1000:
        return None
    text = _without_remark(text)
    cells = _split(text)
    if not cells or (is_rule(text) and ("+" in text or ("--" in text and len(cells) not in SIDES))):
        return None
    letters = re.sub("[^A-Za-z]", "", text)
    if letters.strip("xX"):
        even = len({len(word) for word in _DECORATION.sub(" ", text).split()}) == 1
        one_case = letters in (letters.upper(), letters.lower())
        is_word = len(cells) < 16 and text.isalnum()
        return cells if even and one_case and len(cells) in SIDES and not is_word else None
    return cells


def _without_remark(text: str) -> str:
    """Where letters are symbols, a word cannot be told from them."""
    bare = _REMARK.sub("", text).strip(" ")
    lettered = re.search("[A-Za-z]", bare) or len(re.findall(f"[{_SIGNS}]", text)) in (16, 25)
    return (
        bare if not lettered or len(_split(bare) or ()) == 9 else text.partition("#")[0].strip(" ")
    )


def _split(text: str) -> list[str] | None:
    words = fields(text)
    if words is None or len(words) not in SIDES:
        words = _DECORATION.sub(" ", text).split()
    if not re.fullmatch(f"[{_SIGNS}]+", "".join(words)):
        return None
    numbered = len(words) in (16, 25, 256, 625) and all(len(word) <= 2 for word in words)
    return words if numbered else list("".join(words))


def read(lines: Iterator[Line], alphabet: str | None) -> Iterator[Sudoku]:
    for rows in _puzzles(lines, alphabet):
        with at_line(rows[0].number):
            value_of = _values(rows, alphabet)
        for number, cells, _ in rows:
            if stray := [cell for cell in cells if cell.upper() not in value_of]:
                side = len(rows)
                raise BadLine(number, f"{brief(stray[0])} is no symbol of a {side} × {side} Sudoku")
        yield Sudoku([[value_of[cell.upper()] for cell in row.cells] for row in rows])


def _puzzles(lines: Iterator[Line], alphabet: str | None) -> Iterator[list[Row]]:
    small_lines = True

    def on_one_line(text: str) -> list[str] | None:
        """Sixteen signs are a 4×4 puzzle, until a line shows that they are rows of a 16×16."""
        nonlocal small_lines
        if small_lines and (small := _SMALL.fullmatch(text)):
            return list(small[1])
        small_lines = small_lines and len(cells_of(text) or ()) != 16
        return whole_puzzle(text)

    opening = [line for _, line in zip(range(40), lines, strict=False)]
    for _, text in opening:
        on_one_line(text)
    small_lines = small_lines and len(alphabet or "") != 16
    lines = chain(opening, lines)
    if header := next((line for line in opening if _is_header(line.text, opening)), None):
        lines = _puzzle_column(header, lines)
    classified = ((on_one_line(line.text), line) for line in lines)
    for is_whole, group in groupby(classified, lambda pair: pair[0] is not None):
        if is_whole:
            yield from (_folded(Row(line.number, cells or [])) for cells, line in group)
        else:
            yield from grids(_of_sudoku_width(line for _, line in group), cells_of, "cells")


def _puzzle_column(header: Line, lines: Iterator[Line]) -> Iterator[Line]:
    table = Table(header, _COLUMN_NAMES)
    if "puzzle" not in table.names:
        raise BadLine(header.number, "which column has the puzzles? Head it `puzzle`")
    below = (line for line in lines if line.number > header.number)
    for number, cells in table.rows(below):
        puzzle = cells.get("puzzle", "")
        if not (_SMALL.fullmatch(puzzle) or whole_puzzle(puzzle)):
            raise BadLine(
                number, f"the puzzle has {len(puzzle)} cells, expected 16, 81, 256 or 625"
            )
        yield Line(number, puzzle)


def _of_sudoku_width(lines: Iterator[Line]) -> Iterator[Line]:
    for line in lines:
        cells = cells_of(line.text)
        if cells and len(cells) not in SIDES:
            if is_rule(line.text) or is_heading(line.text):
                continue
            raise BadLine(
                line.number,
                f"{len(cells)} cells; a Sudoku row has 4, 9, 16 or 25, and a whole puzzle "
                "16, 81, 256 or 625",
            )
        yield line


def _folded(line: Row) -> list[Row]:
    side = isqrt(len(line.cells))
    return [Row(line.number, line.cells[i : i + side]) for i in range(0, side * side, side)]


def _values(rows: list[Row], alphabet: str | None) -> dict[str, int]:
    """What each symbol stands for. A 0 or an X that is no symbol is an empty cell."""
    side = len(rows)
    if alphabet is not None and len(alphabet) != side:
        raise InputError(f"--alphabet has {len(alphabet)} symbols, but the grid's side is {side}")
    symbols = list(alphabet.upper()) if alphabet else _infer_alphabet(rows)
    values = dict.fromkeys([*_BLANKS, "0", "00", "..", "--", "X"], 0)
    for value, symbol in enumerate(symbols, 1):
        values[symbol] = values[symbol.zfill(2)] = value
    return values


def _infer_alphabet(rows: list[Row]) -> list[str]:
    side = len(rows)
    cells = [cell.upper() for row in rows for cell in row.cells]
    seen = set(cells) - set(_BLANKS)
    has_blanks = len(seen) < len(set(cells))
    if side <= 9 and (seen - {"X", "0"} <= set(ascii_uppercase[:side])):
        return list(ascii_uppercase[:side])
    if side <= 9 or not any(cell.isalpha() for cell in seen):
        from_zero = side > 9 and has_blanks and "0" in seen and str(side) not in seen
        return [str(number + (not from_zero)) for number in range(side)]
    if not seen & set(digits[1:]):
        return list(ascii_uppercase[:side])
    from_0, from_1 = (list((digits + ascii_uppercase)[start : start + side]) for start in (0, 1))
    if from_1[-1] in seen or cells.count("0") > side:
        return from_1
    if "0" in seen and has_blanks:
        return from_0
    raise InputError(
        f"the symbols could run from 0 or from 1; give --alphabet {''.join(from_0)} "
        f"or --alphabet {''.join(from_1)}"
    )
