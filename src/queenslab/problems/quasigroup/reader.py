"""CSPLib's `.dzn` and `.param` files, where 0 is a hole, and `.pls` files, where −1 is."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from queenslab import BadLine, InputError, Line

MAX_ORDER = 128

_ORDER = re.compile(r"order[\s,;:=]*+([0-9]{1,18})[\s,;]*+", re.I)
_START = re.compile(r"(?:^|;)\s*+(?:letting\s++)?start\s*+(?:=|be\b)\s*+(?:\[|array2d|$)", re.I)
_STATEMENT = re.compile(r"(?:letting\s++)?(?:n|start)\s*+(?:=|be\b)|\w++\s*+=.*;", re.I)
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
    """`order 9` alone may be the title of another problem's grid."""
    texts = [text for text in opening if not Line(0, text).is_comment]
    is_pls = any(map(_ORDER.fullmatch, texts)) and any("-1" in _cells(text) for text in texts)
    return is_pls or any(map(_START.search, texts))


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
            n = _whole(line.number, stated[1], "an order", 1, MAX_ORDER)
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
    row = [
        _whole(line.number, cell, "-1 for a hole, or a symbol", 0, n - 1, "-1") for cell in cells
    ]
    if len(row) != n:
        raise _wrong_length(line.number, len(row), n)
    return [symbol + 1 for symbol in row]


def _statements(lines: Iterator[Line]) -> list[list[int]]:
    """MiniZinc and Essence differ only in punctuation. `start` may be in rows, or one long list."""
    tokens: dict[str, list[Line]] = {}
    ends = [0]
    key = None
    for kind, token in _tokens(lines):
        if kind == "key":
            if (key := token.text.lower()) not in ("n", "start"):
                raise _unexpected(token, "N or start, which are a quasigroup's keys")
            if key in tokens:
                raise BadLine(token.number, f"{token.text} is given twice")
            tokens[key] = []
        elif key is None or (key == "n" and tokens[key]):
            raise _unexpected(token, "a statement such as `N = 5` or `start = [| … |]`")
        elif kind == "value" or key == "n":
            tokens[key].append(token)
            if key == "n":
                _whole(*token, "an order", 1, MAX_ORDER)
            elif len(tokens[key]) > MAX_ORDER**2:
                raise BadLine(token.number, f"too many cells; the largest order is {MAX_ORDER}")
        elif len(tokens[key]) > ends[-1]:
            ends.append(len(tokens[key]))
    for name in "N", "start":
        if not tokens.get(name.lower()):
            raise InputError(f"{name} is missing; a quasigroup needs N and start")
    return _square(int(tokens["n"][0].text), tokens["start"], ends)


def _square(n: int, cells: list[Line], ends: list[int]) -> list[list[int]]:
    """`ends` says how many cells stood before each closing bar or bracket."""
    symbols = [_whole(*cell, "0 for a hole, or a symbol", 1, n, "0") for cell in cells]
    if ends[-1] < len(cells):
        raise BadLine(cells[-1].number, "start has no closing ]")
    for start, end in pairwise(ends if len(ends) > 2 else ()):
        if end - start != n:
            raise _wrong_length(cells[start].number, end - start, n)
    if len(cells) != n * n:
        raise BadLine(cells[-1].number, f"start has {len(cells):,} cells, expected {n} × {n}")
    return [symbols[start : start + n] for start in range(0, n * n, n)]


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


def _whole(number: int, text: str, what: str, low: int, high: int, hole: str = "") -> int:
    text = text.replace("−", "-")
    if text == hole or (re.fullmatch("[0-9]{1,18}", text) and low <= int(text) <= high):
        return int(text)
    raise _unexpected(Line(number, text), f"{what} from {low} to {high}")


def _wrong_length(number: int, found: int, n: int) -> BadLine:
    count = f"over {MAX_ORDER}" if found > MAX_ORDER else found
    return BadLine(number, f"row has {count} cells, expected {n}")


def _unexpected(line: Line, expected: str) -> BadLine:
    return BadLine(line.number, f"expected {expected}, found {line.text[:30]!r}")
