"""Data for MiniZinc (`.dzn`) and Essence (`.param`), which differ only in punctuation."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, pairwise
from math import prod

from queenslab.errors import InputError, brief, unknown, whole_number
from queenslab.formats.format import Opening
from queenslab.formats.lines import BadLine, Line, Passage, at_line, is_title, whole

_COMMENT = re.compile(r"/\*.*?(\*/|\Z)|(?:[%$#]|//)[^\n]*", re.S)
_STATEMENT = re.compile(r"(?:\bletting\s++)?\b([a-z]\w*+)\s*+(?:=|be\b)", re.I)
_FIRST = re.compile(rf"(?:^|;)\s*+{_STATEMENT.pattern}", re.I)
_OPEN = re.compile(r"\s*+(?:array2d\s*+\([^,\[]*+,([^,\[]*+),\s*+)?\[(\s*+[\[|])?", re.I)
_CLOSE = re.compile(r"\][\s)]*+[\s;]*+\Z")
_INDEX = re.compile(r";\s*+int\([\w.\s]*+\)")
_ROW = re.compile(r"[^\[\]|\s,][^\[\]|]*+")


def is_statement(text: str) -> bool:
    return _STATEMENT.match(text) is not None


def keys_in(opening: Opening) -> set[str]:
    """In small letters. A title may have an equals sign too, so some statement must be plain."""
    text = _COMMENT.sub(" ", "\n".join(opening.texts))
    if not re.search(r"(?:=|\bbe)\s*+(?:\[|array2d)|^letting\s|=\s*+\d++\s*+;", text, re.I | re.M):
        return set()
    return {key.lower() for line in text.split("\n") for key in _FIRST.findall(line)}


class Statements:
    """The values of a file's keys. Keys are in small letters, whatever the file has."""

    def __init__(self, lines: Iterator[Line], keys: Collection[str]) -> None:
        self._passage = passage = Passage(lines)
        text = _COMMENT.sub(self._without_comment, passage.text)
        self._text = passage.text = text = _INDEX.sub(_blank, text)
        self._spans: dict[str, tuple[int, int]] = {}
        rows = re.finditer(r"[^\s,;].*", text)
        first = next((x for x in rows if is_statement(x[0]) or not is_title(x[0])), None)
        start = first.start() if first else len(text)
        if not _STATEMENT.match(text, start):
            raise self._unexpected(start, len(text), "a statement such as `n = 8`")
        for statement, following in pairwise(chain(_STATEMENT.finditer(text, start), [None])):
            assert statement
            with at_line(passage.line_at(statement.start())):
                if (key := statement[1].lower()) not in keys:
                    raise unknown("key", statement[1], keys)
                if key in self:
                    raise InputError(f"{statement[1]} is given twice")
            self._spans[key] = statement.end(), following.start() if following else len(text)

    def _without_comment(self, comment: re.Match[str]) -> str:
        if comment[1] == "":
            raise BadLine(self._passage.line_at(comment.start()), "this comment has no closing */")
        return _blank(comment)

    def __contains__(self, key: str) -> bool:
        return key in self._spans

    def _span(self, key: str) -> tuple[int, int]:
        if key not in self:
            raise InputError(f"{key} is missing")
        return self._spans[key]

    def line_of(self, key: str) -> int:
        return self._passage.line_at(self._span(key)[0])

    def _value(self, key: str) -> str:
        return self._text[slice(*self._span(key))].strip("; \t\n")

    def number(self, key: str, low: int, high: int) -> int:
        """It may be a product of numbers and other keys, as in `N = S * S`."""
        names = [name.strip().lower() for name in self._value(key).split("*", 3)]
        factors = [self._value(name) if name in self else name for name in names]
        if not all(re.fullmatch("-?[0-9]{1,18}", factor) for factor in factors):
            raise self._unexpected(*self._span(key), f"a whole number for {key}")
        with at_line(self.line_of(key)):
            return whole_number(key, prod(map(int, factors)), low, high)

    def rows(self, key: str, width: int, most: int) -> Iterator[tuple[int, list[str]]]:
        """Each with its line. A list without rows is cut up, unless it might not hold pairs."""
        text, (start, end) = self._text, self._span(key)
        if not (opened := _OPEN.match(text, start, end)):
            raise self._unexpected(start, end, f"a list for {key}, such as [[1, 1]]")
        closed = _CLOSE.search(text, start, end)
        if not closed or text.count("[", start, end) != text.count("]", start, end):
            last = self._passage.line_at(start + len(text[start:end].rstrip()))
            raise BadLine(last, f"the list {key} has no closing ], or something follows it")
        if text.count(",", start, end) > (most + 1) * width + 2:
            raise BadLine(self.line_of(key), f"too many rows in {key}; the limit is {most:,}")
        is_flat = not opened[2]
        is_two_wide = re.sub(r"\s", "", opened[1] or "") in ("1..2", "0..1")
        for row in _ROW.finditer(text, opened.end(), closed.start()):
            line, cells = self._passage.line_at(row.start()), row[0].replace(",", " ").split()
            if is_flat and width == 2 and most > 2 and not is_two_wide:
                raise BadLine(line, f"{key} must list pairs, as in [| 1, 1 | 2, 5 |]")
            if len(cells) % width if is_flat else len(cells) != width:
                what = "the list" if is_flat else "row"
                raise BadLine(line, f"{what} has {len(cells):,} cells, expected {width} in a row")
            yield from ((line, cells[i : i + width]) for i in range(0, len(cells), width))

    def square(self, key: str, n: int) -> list[list[int]]:
        """A grid of the symbols 1 to `n`, with 0 or _ for an empty cell."""
        grid = [
            [0 if x == "_" else whole(line, x, "0 for a hole, or a symbol", 0, n) for x in cells]
            for line, cells in self.rows(key, n, n)
        ]
        if len(grid) != n:
            raise BadLine(self.line_of(key), f"the grid has {len(grid)} rows, expected {n}")
        return grid

    def cell_count(self, key: str) -> int:
        return len(re.findall(r"\w+", self._value(key)[:100_000].partition("[")[2]))

    def _unexpected(self, start: int, end: int, expected: str) -> BadLine:
        rest = self._text[start:end].lstrip()
        line = self._passage.line_at(end - len(rest) if rest else start)
        return BadLine(line, f"expected {expected}, found {brief(rest[:20].strip())}")


def _blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")
