"""Lists of squares by row and column, which may count from 0 or from 1.

A CSV has `row` and `column`, and optionally `n` and `kind` (queen or blocked).
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from queenslab.errors import InputError, brief, setting, unknown
from queenslab.formats.csv_rows import CsvRows, header_words
from queenslab.formats.format import Opening, ReadOptions, ReadResult
from queenslab.formats.lines import BadLine, Line, at_line, heading, number_rows
from queenslab.limits import MAX_CSV_SQUARES, too_many_squares
from queenslab.problems.queens.notation import board_size, check_count
from queenslab.problems.queens.rules import Queens
from queenslab.problems.shared.board import Square

_SYNONYMS = {"col": "column", "size": "n", "type": "kind", "piece": "kind"}
_HEADERS = ("row", "column", "n", "kind")
_REMARKS = re.compile(r"#|id|index|label|(note|remark|comment)s?|unnamed: \d+")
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


def fits(opening: Opening) -> bool:
    return any(begins(line.text) for line in opening.lines[:50])


def read(lines: Iterator[Line], options: ReadOptions) -> Iterator[ReadResult]:
    n, header = heading(lines, begins)
    table = CsvRows(header, _SYNONYMS)
    with at_line(header.number):
        for name in filter(None, table.names):
            if name not in _HEADERS and not _REMARKS.fullmatch(name):
                raise unknown("header", name, _HEADERS)
        if "row" not in table.names or "column" not in table.names:
            raise InputError("expected both of the headers row and column")
    sizes = {n} if n else set()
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
        yield _result(listed, min(sizes, default=n), options)


def read_pairs(lines: Iterator[Line], options: ReadOptions) -> Iterator[ReadResult]:
    """One queen a line. A number alone on the first line says how many there are."""
    stated, rows = number_rows(lines, MAX_CSV_SQUARES)
    first = rows[0][0]
    promised = rows.pop(0)[1][0] if len(rows[0][1]) == 1 else None
    for line, numbers in rows:
        if len(numbers) != 2:
            raise BadLine(line, f"expected a row and a column, found {len(numbers)} numbers")
    with at_line(first):
        check_count(promised, len(rows))
        if promised is None and not stated and rows and rows[0][1] == [options.size, len(rows) - 1]:
            raise InputError(
                "this line could be the size and the number of queens, or a queen; if it is a "
                "queen, put their number on a line above it, and otherwise write it as n = SIZE"
            )
        yield _result([_Listed(line, "queen", (a, b)) for line, (a, b) in rows], stated, options)


def _result(listed: list[_Listed], stated: int | None, options: ReadOptions) -> ReadResult:
    n = board_size(stated, options)
    board = _board(listed, n, _base(options.base, [(listed, n)]))
    return ReadResult(board, frozenset(() if stated else ["n"]))


def read_size_pairs(lines: Iterator[Line], options: ReadOptions) -> Iterator[Queens]:
    """One board a line: its size, and then each queen's row and column."""
    rows = number_rows(lines, MAX_CSV_SQUARES)[1]
    boards = {}
    for line, (n, *numbers) in rows:
        if len(numbers) % 2:
            raise BadLine(line, "expected the size, and then a row and a column for each queen")
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        boards[line] = [_Listed(line, "queen", pair) for pair in pairs], n
    with at_line(rows[0][0]):
        base = _base(options.base, boards.values())
    for line, (listed, n) in boards.items():
        with at_line(line):
            yield _board(listed, n, base)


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
    bases = f"{setting('base', 0)} or {setting('base', 1)}"
    raise InputError(f"the rows and columns could count from 0 or from 1; give {bases}")
