"""Sudoku as people write it: a puzzle a line, rows, a drawn grid, or a column of a CSV file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from math import isqrt
from string import ascii_uppercase, digits

from queenslab.errors import InputError, brief, setting
from queenslab.formats.csv_rows import CsvRows, header_words
from queenslab.formats.grid_rows import BARS, EMPTY, Row, fields, grids, is_rule
from queenslab.formats.lines import DELETED, BadLine, Line, at_line, heading, is_comment, is_title
from queenslab.problems.sudoku.boxes import Written, shows_boxes
from queenslab.problems.sudoku.rules import OBLONG_SIDES, SIDES_IN_WORDS, SQUARE_SIDES

_COLUMN_NAMES = dict.fromkeys(
    ("puzzle", "puzzles", "quiz", "quizzes", "question", "sudoku", "grid", "board", "problem"),
    "puzzle",
)
_SPARE_NAME = "clues"
"""Beside one of those, it heads the number of clues."""
_BLANKS = EMPTY + "*"
_SIGNS = f"0-9A-Za-z{re.escape(_BLANKS)}"
_WORD = r"(?![a-i]{6}|[a-d]{4}\b)[A-Za-z][a-z]{2}"  # A row of a jigsaw's layout is none.
_REMARK = re.compile(rf"(?<=[0-9.|])(\s+{_WORD}|\s*:\s*[0-9]{{1,8}}\b(?![.:])).*|#.*")
_LONG_WORD = re.compile(f"[{_SIGNS}]{{50,}}")
_SHORTER_WORD = re.compile(f"{_LONG_WORD.pattern}|[0-9{re.escape(_BLANKS)}]{{36,}}")
SMALL = re.compile(r"([0-4.]{16}|(?=[_*-]*[1-4])[0-4_*-]{16})(?:[\s:,;#].*)?")
_COUNTED = re.compile(r"[^:]{16,}:[0-9]+(:|$)")
"""As solvers' test files have it: the puzzle, and its number of solutions."""
_HODOKU = re.compile(r":[0-9x-]+:[^:]*:((?:\+?[0-9.]){81}):((?: *[1-9]{3})*) *(?::.*)?")
"""HoDoKu's library: the puzzle, and its deleted candidates as digit, row and column."""
_NUMBERED = re.compile(r"^[#$%]\w*[,;\t]")
"""The start of a CSV row, which is no comment."""
_OTHER_RULES = re.compile(r"region|layout|jigsaw|cage|constraint|variant|candidate|deleted")
_NO_VARIANTS = "jigsaw and other variants of Sudoku are not built in (see docs/problems.md)"
DECORATION = re.compile(rf"[\s,;+!\[\]\"'{BARS}]+")


def _is_header(text: str, below: list[Line]) -> bool:
    """A title may have the same words, but then no line below has as many fields."""
    words = header_words(text)
    if not any(x in (*_COLUMN_NAMES, _SPARE_NAME) or x.startswith("solution") for x in words):
        return False
    with_puzzles = [
        line.text for line in below if SMALL.search(line.text) or _SHORTER_WORD.search(line.text)
    ]
    return len(words) > 1 and any(re.search("[,;\t]", text) for text in with_puzzles)


def sides_in(lines: Sequence[Line]) -> tuple[int, ...]:
    """The square sides, and each oblong one that these lines show.

    A date or a rule may be as wide as an oblong grid, so it takes half a grid's rows to show one.
    Rows of a square grid with commas at their ends show none.
    """
    texts = [text for _, text in lines[:200] if not is_comment(text)]
    has_lines = any(map(whole_puzzle, texts))

    def has_rows(side: int) -> bool:
        rows = (text for text in texts if not is_rule(text))
        for fits, group in groupby(rows, lambda x: len(cells_of(x, [side]) or ()) == side):
            run = list(group) if fits else []
            widths = {len(cells_of(text) or ()) for text in run if not is_title(text)}
            if len(run) >= side // 2 and not (len(widths) == 1 and widths <= set(SQUARE_SIDES)):
                return True
        return False

    return SQUARE_SIDES + tuple(
        side
        for side in OBLONG_SIDES
        if has_rows(side) or (not has_lines and any(whole_puzzle(x, [side]) for x in texts))
    )


def whole_puzzle(text: str, sides: Sequence[int] = SQUARE_SIDES) -> list[str] | None:
    """The cells of a line that holds a puzzle larger than 4×4, whatever stands beside it."""
    if len(text) > 10_000 or is_rule(text) or (is_comment(text) and not _NUMBERED.match(text)):
        return None
    if library := _HODOKU.fullmatch(text):
        return list(library[1].replace("+", ""))
    sizes = [side**2 for side in sides if side > 4]
    if words := (_SHORTER_WORD if 6 in sides else _LONG_WORD).findall(text):
        return list(_puzzle_among(words)) if len(words[0]) in sizes else None
    cells = _split(_without_remark(text), sides)
    plain = cells and len(cells) in sizes and re.fullmatch(r"([0-9.]|-1)+", "".join(cells))
    return cells if plain else None


def _puzzle_among(words: list[str]) -> str:
    """The first, unless that is the solution of the last."""
    is_full = set(_BLANKS + "0").isdisjoint(words[0])
    return words[-1] if is_full and _solves(words[0], words[-1]) else words[0]


def _solves(word: str, puzzle: Sequence[str]) -> bool:
    """Whether it keeps the clues, with or without filling all the other cells."""
    pairs = zip(word, puzzle, strict=False)
    agrees = all(clue == x or clue in _BLANKS + "0xX" for x, clue in pairs)
    return len(word) == len(puzzle) and agrees and not _is_layout(word)


def _is_layout(cells: Sequence[str]) -> bool:
    """Whether they name regions: N signs, each N times, and mostly beside their like."""
    n, counts = isqrt(len(cells)), Counter(cells)
    beside = sum(x == cells[i - 1] or x == cells[i - n] for i, x in enumerate(cells))
    return set(counts.values()) == {n} and 2 * beside > len(cells)


def _refuse_more(line: Line, cells: list[str]) -> None:
    """Beside a puzzle there may be its solution and remarks, but nothing that changes it."""
    if len(line.text) == len(cells) or (puzzle := "".join(cells)) not in line.text:
        return
    word = re.compile(f"[{_SIGNS}]{{{len(cells)},}}" if len(cells) > 16 else r"\b[0-4A-Da-d]{16}\b")
    rest = word.sub(
        lambda x: "" if _solves(x[0], cells) else x[0], line.text.replace(puzzle, " ", 1)
    )
    if word.search(rest) or re.search(DELETED + r"|(\d\W{0,2}){50}", rest, re.I):
        cause = f"{brief(rest.strip(' ,;:'))} stands beside the puzzle and is not its solution"
        raise BadLine(line.number, f"{cause}; {_NO_VARIANTS}")


def cells_of(text: str, sides: Sequence[int] = SQUARE_SIDES) -> list[str] | None:
    """The cells of one row. Letters count only in even groups of one case: words do not."""
    if is_comment(text) or len(text) > 1000:
        return None
    text = _without_remark(text)
    cells = _split(text, sides)
    if not cells or (is_rule(text) and ("+" in text or ("--" in text and len(cells) not in sides))):
        return None
    letters = re.sub("[^A-Za-z]", "", text)
    if letters.strip("xX"):
        even = len({len(word) for word in DECORATION.sub(" ", text).split()}) == 1
        one_case = letters in (letters.upper(), letters.lower())
        is_word = len(cells) < 16 and text.isalnum() and not (len(cells) > 9 and len(letters) < 5)
        return cells if even and one_case and len(cells) in sides and not is_word else None
    return cells


def _without_remark(text: str) -> str:
    """Where letters are symbols, a word cannot be told from them."""
    bare = _REMARK.sub("", text).strip(" ")
    lettered = re.search("[A-Za-z]", bare) or len(re.findall(f"[{_SIGNS}]", text)) in (16, 25)
    is_plain = not lettered or len(_split(bare, SQUARE_SIDES) or ()) == 9
    return bare if is_plain else text.partition("#")[0].strip(" ")


def _split(text: str, sides: Sequence[int]) -> list[str] | None:
    words = fields(text)
    if words is None or len(words) not in sides:
        words = DECORATION.sub(" ", text).split()
    if not re.fullmatch(f"[{_SIGNS}]+", "".join(words)):
        return None
    fitting = [side for side in sides if len(words) in (side, side**2)]
    if not fitting or any(len(word) > 2 for word in words):
        return list("".join(words))
    # Below side 10, only the -1 of an empty cell takes two signs.
    wide = max(fitting) > 9 or ("-1" in words and all(len(x) == 1 or x == "-1" for x in words))
    return words if wide else list("".join(words))


def read(lines: Iterator[Line], sides: Sequence[int], alphabet: str | None) -> Iterator[Written]:
    for rows in _puzzles(lines, sides, alphabet):
        side = len(rows)
        with at_line(rows[0].number):
            if _is_layout([cell for row in rows for cell in row.cells]):
                cause = (
                    f"this is a layout of regions; for queens, give {setting('problem', 'regions')}"
                )
                raise InputError(f"{cause}. Beside a puzzle it makes a jigsaw, but {_NO_VARIANTS}")
            symbols = _symbols(rows, alphabet)
        value_of = dict.fromkeys([*_BLANKS, "0", "00", "..", "--", "-1", "X"], 0)
        for value, symbol in enumerate(symbols, 1):
            value_of[symbol] = value_of[symbol.zfill(2)] = value
        for number, cells, _ in rows:
            if stray := [cell for cell in cells if cell.upper() not in value_of]:
                cause = f"{brief(stray[0])} is no symbol of a {side} × {side} Sudoku"
                either = f"{setting('alphabet')} or {setting('signs')}"
                raise BadLine(number, f"{cause}; {either} can say what it means")
        grid = [[value_of[cell.upper()] for cell in row.cells] for row in rows]
        text = rows[0].text
        deleted = library[2].split() if (library := _HODOKU.fullmatch(text)) else []
        triples = (map(int, word) for word in deleted)
        marks = [(r - 1, c - 1, [*{*range(1, 10)} - {x}]) for x, r, c in triples]
        is_bare = not (library or _COUNTED.match(text) or shows_boxes(rows))
        own_symbols = () if symbols[-1] == str(side) else tuple(symbols)
        yield Written(rows, grid, marks, own_symbols, is_bare)


def _puzzles(
    lines: Iterator[Line], sides: Sequence[int], alphabet: str | None
) -> Iterator[list[Row]]:
    small_lines = True

    def on_one_line(text: str) -> list[str] | None:
        """Sixteen signs are a 4×4 puzzle, until a line shows that they are rows of a 16×16."""
        nonlocal small_lines
        if small_lines and (small := SMALL.fullmatch(text)):
            return list(small[1])
        small_lines = small_lines and len(cells_of(text) or ()) != 16
        return whole_puzzle(text, sides)

    opening = list(islice(lines, 40))
    for _, text in opening:
        on_one_line(text)
    small_lines = small_lines and len(alphabet or "") != 16
    lines = chain(opening, lines)
    if header := next((line for line in opening if _is_header(line.text, opening)), None):
        lines = _puzzle_column(header, lines, sides)
    classified = ((on_one_line(line.text), line) for line in lines)
    for is_whole, group in groupby(classified, lambda pair: pair[0] is not None):
        if is_whole:
            for cells, line in group:
                _refuse_more(line, cells or [])
                yield folded(Row(line.number, cells or [], line.text))
        else:
            rows = _of_sudoku_width((line for _, line in group), sides)
            yield from grids(rows, partial(cells_of, sides=sides), "cells")


def _puzzle_column(header: Line, lines: Iterator[Line], sides: Sequence[int]) -> Iterator[Line]:
    is_named = not _COLUMN_NAMES.keys().isdisjoint(header_words(header.text))
    table = CsvRows(header, _COLUMN_NAMES if is_named else {_SPARE_NAME: "puzzle"})
    if "puzzle" not in table.names:
        raise BadLine(header.number, "which column has the puzzles? Head it `puzzle`")
    for name in filter(_OTHER_RULES.match, table.names):
        raise BadLine(header.number, f"the column {name} may change the puzzles; {_NO_VARIANTS}")
    heading(lines, lambda text: text == header.text)
    for number, cells in table.rows(lines):
        puzzle = cells.get("puzzle", "")
        if not (SMALL.fullmatch(puzzle) or whole_puzzle(puzzle, sides)):
            raise BadLine(number, f"the puzzle has {len(puzzle)} cells, expected 81 for 9 × 9")
        others = (x for name, x in cells.items() if name != "puzzle" and "solution" not in name)
        _refuse_more(Line(number, " ".join([puzzle, *others])), list(puzzle))
        yield Line(number, puzzle)


def _of_sudoku_width(lines: Iterator[Line], sides: Sequence[int]) -> Iterator[Line]:
    for line in lines:
        cells = cells_of(line.text, sides)
        if cells and len(cells) not in sides:
            if is_rule(line.text) or line.is_heading:
                continue
            raise BadLine(
                line.number,
                f"{len(cells)} cells; a Sudoku has N rows of N cells, or all on one line, where N "
                f"is {SIDES_IN_WORDS}",
            )
        yield line


def folded(line: Row) -> list[Row]:
    side = isqrt(len(line.cells))
    return [line._replace(cells=line.cells[i : i + side]) for i in range(0, side * side, side)]


def _symbols(rows: list[Row], alphabet: str | None) -> list[str]:
    """From the lowest. A 0 or an X that is none of them is an empty cell."""
    side = len(rows)
    if alphabet and len(alphabet) != side:
        raise InputError(
            f"{setting('alphabet')} has {len(alphabet)} symbols, but the grid's side is {side}"
        )
    if alphabet:
        return list(alphabet.upper())
    cells = [cell.upper() for row in rows for cell in row.cells]
    seen = set(cells) - {*_BLANKS, "-1"}
    has_blanks = len(seen) < len(set(cells))
    if side <= 9 and seen - {"X", "0"} and (seen - {"X", "0"} <= set(ascii_uppercase[:side])):
        return list(ascii_uppercase[:side])
    if side <= 9 or not any(cell.isalpha() and (cell != "X" or side > 12) for cell in seen):
        from_zero = has_blanks and "0" in seen and str(side) not in seen
        if not from_zero or side > 9 or "-1" in cells:
            return [str(number + (not from_zero)) for number in range(side)]
    if side > 9 and not seen & set(digits[1:]):
        return list(ascii_uppercase[:side])
    from_0, from_1 = (list((digits + ascii_uppercase)[start : start + side]) for start in (0, 1))
    if from_1[-1] in seen or cells.count("0") > side:
        return from_1
    if side > 9 and "0" in seen and has_blanks:
        return from_0
    raise InputError(
        f"the symbols could run from 0 or from 1; give {setting('alphabet', ''.join(from_0))} "
        f"or {setting('alphabet', ''.join(from_1))}"
    )
