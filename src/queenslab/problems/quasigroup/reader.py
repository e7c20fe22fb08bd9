"""CSPLib's `.dzn` and `.param` files, where 0 is a hole, and `.pls` files, where −1 is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from queenslab import BadLine, InputError, Line

MAX_ORDER = 128

_ORDER = re.compile(r"order[\s,;:=]*+([0-9]{1,18})[\s,;]*+", re.I)
_START = re.compile(r"(?:^|;)\s*+(?:letting\s++)?start\s*+(?:=|be\b)\s*+(?:\[|array2d|$)", re.I)
_STATEMENT = re.compile(r"(?:letting\s++)?(?:n|start)\s*+(?:=|be\b)|\w++\s*+=.*;", re.I)
_BOX_SIDE = re.compile(r"(?:^|;)\s*+S\s*+=", re.I)
_CELL = re.compile(r'[^\s,;"]+')
_COMMENT_END = re.compile(r"\*/")
_TOKEN = re.compile(
    r"""(?P<opens>/\*) | [%$\#].* | //.* | letting\b | int\([^)]*+\) | array2d\([^[]*+
    | (?P<key>[a-z]\w*+) \s*+ (?:=|be\b)
    | (?P<closes>[|\]][|\]\s,]*+)
    | (?P<value>[^\s,;|\[\])%$\#]++)""",
    re.I | re.X,
)


def recognises(opening: Sequence[str]) -> bool:
    """`order 9` alone may be the title of another problem's grid. A Sudoku states `S`."""
    texts = [text for text in opening if not Line(0, text).is_comment]
    is_pls = any(map(_ORDER.fullmatch, texts)) and any("-1" in _cells(text) for text in texts)
    return is_pls or (any(map(_START.search, texts)) and not any(map(_BOX_SIDE.search, texts)))


def grids(lines: Iterator[Line]) -> Iterator[list[list[int]]]:
    for line in lines:
        if _is_order(line):
            yield from _pls(chain([line], lines))
        elif _STATEMENT.match(line.text) or line.text.startswith("/*"):
            yield _statements(chain([line], lines))
        elif not (line.is_comment or line.is_heading or _is_empty(line)):
            raise _unexpected(line, "`order N`, or `N = …` and `start = …`")


def _pls(lines: Iterator[Line]) -> Iterator[list[list[int]]]:
    lines = (line for line in lines if not line.is_comment and not _is_empty(line))
    for line in lines:
        if stated := _is_order(line):
            n = whole(line.number, stated[1], "an order", 1, MAX_ORDER)
            grid = [_pls_row(row, n) for row in islice(lines, n)]
            if len(grid) < n:
                raise InputError(f"the grid has {len(grid)} rows, expected {n}")
            if all(map(all, grid)) and any(row.count(1) > 1 for row in grid):
                cause = "0 seems to mark this grid's holes; write -1, and count symbols from 0"
                raise BadLine(line.number, cause)
            yield grid
        elif line.text.strip().isdecimal() or not line.is_heading:
            raise _unexpected(line, "no more rows, or `order N` for another grid")


def _pls_row(line: Line, n: int) -> list[int]:
    cells = _cells(re.split("[#%]", line.text, maxsplit=1)[0])
    row = [whole(line.number, cell, "-1 for a hole, or a symbol", 0, n - 1, "-1") for cell in cells]
    if len(row) != n:
        raise _wrong_length(line.number, len(row), n)
    return [symbol + 1 for symbol in row]


class Assigned(NamedTuple):
    """A key's line and values. `ends` says how many stood before each closing bar or bracket."""

    line: int
    values: list[Line]
    ends: list[int]

    def number(self, what: str, high: int) -> int:
        if not self.values:
            raise BadLine(self.line, f"expected {what} from 1 to {high}")
        return whole(*self.values[0], what, 1, high)

    def rows(self, width: int) -> list[list[Line]]:
        """They may be written as rows, or as one long list."""
        cells, ends = self.values, self.ends
        if ends[-1] < len(cells):
            raise BadLine(cells[-1].number, "the list has no closing ]")
        for start, end in pairwise(ends if len(ends) > 2 else ()):
            if end - start != width:
                raise _wrong_length(cells[start].number, end - start, width)
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def square(self, n: int, holes: Sequence[str] = ("0",)) -> list[list[int]]:
        wanted = "0 for a hole, or a symbol"
        rows = [
            [0 if cell.text in holes else whole(*cell, wanted, 1, n) for cell in row]
            for row in self.rows(n)
        ]
        if (count := len(self.values)) != n * n:
            last = self.values[-1].number if count else self.line
            raise BadLine(last, f"the grid has {count:,} cells, expected {n} × {n}")
        return rows


def assignments(
    lines: Iterator[Line], numbers: Sequence[str], lists: Mapping[str, int], expected: str
) -> dict[str, Assigned]:
    """By key, in small letters. `lists` has the most values that each list may hold.

    MiniZinc and Essence differ only in punctuation.
    """
    found: dict[str, Assigned] = {}
    key = None
    for kind, token in _tokens(lines):
        if kind == "key":
            if (key := token.text.lower()) not in (*numbers, *lists):
                raise _unexpected(token, expected)
            if key in found:
                raise BadLine(token.number, f"{token.text} is given twice")
            found[key] = Assigned(token.number, [], [0])
        elif key is None or (key in numbers and found[key].values):
            raise _unexpected(token, "a statement such as `N = 5` or `start = [| … |]`")
        elif kind == "value" or key in numbers:
            found[key].values.append(token)
            if len(found[key].values) > (most := lists.get(key, 1)):
                raise BadLine(token.number, f"too many cells; the limit is {most:,}")
        elif len(found[key].values) > found[key].ends[-1]:
            found[key].ends.append(len(found[key].values))
    return found


def _statements(lines: Iterator[Line]) -> list[list[int]]:
    expected = "N or start, which are a quasigroup's keys"
    found = assignments(lines, ["n"], {"start": MAX_ORDER**2}, expected)
    n = found["n"].number("an order", MAX_ORDER) if "n" in found else 0
    for name in "N", "start":
        if name.lower() not in found:
            raise InputError(f"{name} is missing; a quasigroup needs N and start")
    return found["start"].square(n)


def _tokens(lines: Iterator[Line]) -> Iterator[tuple[str, Line]]:
    in_comment = False
    for number, text in lines:
        offset = 0
        while token := (_COMMENT_END if in_comment else _TOKEN).search(text, offset):
            offset, kind = token.end(), token.lastgroup
            in_comment = kind == "opens"
            if kind and not in_comment:
                yield kind, Line(number, token[kind])


def _is_order(line: Line) -> re.Match[str] | None:
    return _ORDER.fullmatch(line.text.strip())


def _is_empty(line: Line) -> bool:
    return not _CELL.search(line.text)


def _cells(text: str) -> list[str]:
    return [cell[0] for cell in islice(_CELL.finditer(text), MAX_ORDER + 1)]


def whole(number: int, text: str, what: str, low: int, high: int, hole: str = "") -> int:
    text = text.replace("−", "-")
    if text == hole or (re.fullmatch("[0-9]{1,18}", text) and low <= int(text) <= high):
        return int(text)
    raise _unexpected(Line(number, text), f"{what} from {low} to {high}")


def _wrong_length(number: int, found: int, n: int) -> BadLine:
    count = f"over {MAX_ORDER}" if found > MAX_ORDER else found
    return BadLine(number, f"row has {count} cells, expected {n}")


def _unexpected(line: Line, expected: str) -> BadLine:
    return BadLine(line.number, f"expected {expected}, found {line.text[:30]!r}")
