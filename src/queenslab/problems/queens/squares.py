"""Lists of squares by row and column, which may count from 0 or from 1.

A CSV has `row` and `column`, and optionally `n` and `kind` (queen or blocked).
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from queenslab.errors import InputError, brief, unknown
from queenslab.formats.hints import Took
from queenslab.formats.lines import BadLine, Line, at_line
from queenslab.formats.table import Table, header_words
from queenslab.limits import MAX_CSV_SQUARES, too_many_squares
from queenslab.problems.board import Square
from queenslab.problems.queens.notation import heading, missing_size
from queenslab.problems.queens.rules import Queens

_SYNONYMS = {"col": "column", "size": "n", "type": "kind", "piece": "kind"}
_HEADERS = ("row", "column", "n", "kind")
_REMARKS = re.compile(r"id|index|label|(note|remark|comment)s?|unnamed: \d+")
_KINDS = {"": "queen", "q": "queen", "queen": "queen"} | dict.fromkeys(
    ("x", "block", "blocked"), "blocked"
)


class _Listed(NamedTuple):
    line: int
    kind: str
    square: Square


def begins(text: str) -> bool:
    words = header_words(text)
    return len(words) > 1 and not {"row", "column", "col"}.isdisjoint(words)


def read(lines: Iterator[Line], size: int | None, base: int | None) -> Iterator[Took]:
    n, header = heading(lines, begins)
    table = Table(header, _SYNONYMS)
    with at_line(header.number):
        for name in filter(None, table.names):
            if name not in _HEADERS and not _REMARKS.fullmatch(name):
                raise unknown("header", name, _HEADERS)
        if "row" not in table.names or "column" not in table.names:
            raise InputError("expected both of the headers row and column")
    sizes: set[int] = set()
    listed: list[_Listed] = []
    body = list(islice(lines, MAX_CSV_SQUARES + 1))
    if len(body) > MAX_CSV_SQUARES:
        raise BadLine(body[-1].number, too_many_squares(MAX_CSV_SQUARES))
    for number, cells in table.rows(body):
        with at_line(number):
            sizes.update([_number(cells, "n")] if cells.get("n") else [])
            if len(sizes) > 1:
                raise InputError("n differs from the lines above; a file holds one board")
            if (kind := cells.get("kind", "").lower()) not in _KINDS:
                raise unknown("kind", kind, ("queen", "blocked"))
            square = _number(cells, "row"), _number(cells, "column")
            listed.append(_Listed(number, _KINDS[kind], square))
    with at_line(header.number):
        stated = min(sizes, default=n)
        if (n := stated or size) is None:
            raise missing_size()
        board = _board(listed, n, _base(base, [(listed, n)]))
    yield Took(board, frozenset(() if stated else ["n"]))


def read_pairs(lines: Iterator[Line], size: int | None, base: int | None) -> Iterator[Took]:
    """One queen a line. A number alone on the first line says how many there are."""
    stated, first = heading(lines, lambda text: bool(numbers_in(text)))
    rows = _number_rows(chain([first], lines))
    promised = rows.pop(0)[1][0] if rows and len(rows[0][1]) == 1 else None
    for line, numbers in rows:
        if len(numbers) != 2:
            raise BadLine(line, f"expected a row and a column, found {len(numbers)} numbers")
    with at_line(first.number):
        if promised not in (None, len(rows)):
            raise InputError(
                f"this line promises {promised:,} queens, but {len(rows):,} follow; "
                f"if it is the board's size, write n = {promised}"
            )
        if promised is None and not stated and rows and rows[0][1] == [size, len(rows) - 1]:
            raise InputError(
                "this line could be the size and the number of queens, or a queen; if it is a "
                "queen, put their number on a line above it, and otherwise write it as n = SIZE"
            )
        if (n := stated or size) is None:
            raise missing_size()
        listed = [_Listed(line, "queen", (row, column)) for line, (row, column) in rows]
        board = _board(listed, n, _base(base, [(listed, n)]))
    yield Took(board, frozenset(() if stated else ["n"]))


def read_size_pairs(lines: Iterator[Line], base: int | None) -> Iterator[Queens]:
    """One board a line: its size, and then each queen's row and column."""
    first = heading(lines, lambda text: bool(numbers_in(text)))[1]
    boards = {}
    for line, (n, *numbers) in _number_rows(chain([first], lines)):
        if len(numbers) % 2:
            raise BadLine(line, "expected the size, and then a row and a column for each queen")
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        boards[line] = [_Listed(line, "queen", pair) for pair in pairs], n
    with at_line(first.number):
        base = _base(base, boards.values())
    for line, (listed, n) in boards.items():
        with at_line(line):
            board = _board(listed, n, base)
        yield board


def numbers_in(text: str) -> list[int]:
    """Empty unless the line has nothing else."""
    words = re.findall(r"[^\s,;()\[\]\"]+", text.partition("#")[0])
    return list(map(int, words)) if all(re.fullmatch("[0-9]{1,18}", x) for x in words) else []


def _number_rows(lines: Iterator[Line]) -> list[tuple[int, list[int]]]:
    rows, total = [], 0
    for line in lines:
        if not line.is_comment and line.text.strip(",;\t"):
            if (total := total + len(line.text) // 16 + 1) > MAX_CSV_SQUARES:
                raise BadLine(line.number, too_many_squares(MAX_CSV_SQUARES))
            if not (numbers := numbers_in(line.text)):
                raise BadLine(line.number, f"expected whole numbers, found {brief(line.text)}")
            rows.append((line.number, numbers))
    return rows


def _board(listed: list[_Listed], n: int, base: int) -> Queens:
    found: dict[str, list[Square]] = {"queen": [], "blocked": []}
    for line, kind, (row, column) in listed:
        if min(row, column) < base or max(row, column) >= n + base:
            cause = f"row {row}, column {column} is off a board of {n}, counted from {base}"
            raise BadLine(line, cause)
        found[kind].append((row - base, column - base))
    return Queens(n, found["queen"], found["blocked"])


def _number(cells: dict[str, str], name: str) -> int:
    match = re.fullmatch(r"([+-]?[0-9]{1,18})([.,]0{1,2})?", cells[name])
    if not match:
        raise InputError(f"{name}: expected a whole number, found {brief(cells[name])}")
    return int(match[1])


def _base(named: int | None, boards: Iterable[tuple[list[_Listed], int]]) -> int:
    if named is not None:
        return named
    numbers = {(x, n) for listed, n in boards for entry in listed for x in entry.square}
    if not numbers or any(x <= 0 for x, _ in numbers):
        return 0
    if any(x >= n for x, n in numbers):
        return 1
    raise InputError("the rows and columns could count from 0 or from 1; give --base 0 or --base 1")
