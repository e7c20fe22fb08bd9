"""CSV of squares: `row` and `column`, and optionally `n` and `kind` (queen or blocked)."""

import re
from collections.abc import Iterator
from itertools import islice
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
        base = _base(listed, n) if base is None else base
        found: dict[str, list[Square]] = {"queen": [], "blocked": []}
        for line, kind, (row, column) in listed:
            if min(row, column) < base or max(row, column) >= n + base:
                cause = f"row {row}, column {column} is off a board of {n}, counted from {base}"
                raise BadLine(line, cause)
            found[kind].append((row - base, column - base))
        board = Queens(n, found["queen"], found["blocked"])
    yield Took(board, frozenset(() if stated else ["n"]))


def _number(cells: dict[str, str], name: str) -> int:
    match = re.fullmatch(r"([+-]?[0-9]{1,18})([.,]0{1,2})?", cells[name])
    if not match:
        raise InputError(f"{name}: expected a whole number, found {brief(cells[name])}")
    return int(match[1])


def _base(listed: list[_Listed], n: int) -> int:
    numbers = {number for entry in listed for number in entry.square}
    if not numbers or min(numbers) <= 0:
        return 0
    if max(numbers) >= n:
        return 1
    raise InputError("the rows and columns could count from 0 or from 1; give --base 0 or --base 1")
