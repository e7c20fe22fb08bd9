"""Gathering the rows of drawn grids from among their frames, titles and comments."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from queenslab.errors import brief
from queenslab.formats.lines import BadLine, Line, is_comment, is_title, stated_size

EMPTY = ".·_-*"
BARS = "|│┃║"
_RULE = re.compile(r"[-_=+*|:,;'\s\[\]\u2500-\u257f]+|\.[-.]+-\.")
_BAR = re.compile(f"[{BARS}]")


class Row(NamedTuple):
    number: int
    cells: list[str]


def is_rule(text: str) -> bool:
    """Whether it could be part of a frame. Some such lines could be empty rows as well."""
    return _RULE.fullmatch(text) is not None


def fields(text: str) -> list[str] | None:
    """The cells of a row with a bar or comma between every two, where a blank is an empty cell."""
    if text[:1] in BARS and text[-1:] in BARS:
        parts = _BAR.split(text)[1:-1]
    else:
        parts = re.split(r"[,;]", text.strip("[]").rstrip(",") if "]" in text else text)
        parts = [part.strip("[] \"'") for part in parts]
    parts = [part.strip() or "." for part in parts]
    single = all(len(part) == 1 or (len(part) == 2 and "10" <= part <= "25") for part in parts)
    return parts if single and len(parts) > 1 else None


def grids(
    lines: Iterable[Line], cells_of: Callable[[str], list[str] | None], unit: str
) -> Iterator[list[Row]]:
    """Square grids: each takes as many rows as its first has cells."""
    rows: list[Row] = []
    doubtful: list[Row] = []  # rows of nothing but - _ or #, which may be frames instead
    title = None
    for number, text in lines:
        cells = cells_of(text)
        if cells is None:
            if is_rule(text) or is_comment(text):
                continue
            if rows or not (is_title(text) or text.isdecimal() or stated_size(text)):
                raise BadLine(number, f"cannot read {brief(text)} as a row of {unit}")
            title = number
        elif set(cells) in ({"-"}, {"_"}, {"#"}) and " " not in text and "|" not in text:
            doubtful.append(Row(number, cells))
        else:
            if rows and len(rows) + len(_fitting(doubtful, rows)) >= len(rows[0].cells):
                yield _completed(rows, doubtful, unit, title)
                rows, doubtful, title = [], [], None
            rows.append(Row(number, cells))
            if len(cells) != len(rows[0].cells):
                raise _wrong_width(rows, unit)
            if len(rows) == len(cells):
                yield rows
                rows, doubtful, title = [], [], None
    if rows or (doubtful and len(doubtful) == len(doubtful[0].cells)):
        yield _completed(rows or [doubtful.pop(0)], doubtful, unit, title)


def _fitting(doubtful: list[Row], rows: list[Row]) -> list[Row]:
    """Those that are as wide as the rows, and drawn with a sign that suits them."""
    if not doubtful:
        return []
    other_empty = set(rows[0].cells) & set(EMPTY + "0")
    return [
        row
        for row in doubtful
        if len(row.cells) == len(rows[0].cells)
        and (row.cells[0] == "#" or not other_empty - {row.cells[0]})
    ]


def _completed(rows: list[Row], doubtful: list[Row], unit: str, title: int | None) -> list[Row]:
    rows = sorted(rows + _fitting(doubtful, rows))
    if len(rows) != (width := len(rows[0].cells)):
        note = f" (line {title} was taken for a title)" if title == rows[0].number - 1 else ""
        raise BadLine(
            rows[-1].number,
            f"the grid has {len(rows)} rows of {width} {unit}; expected {width}{note}",
        )
    return rows


def _wrong_width(rows: list[Row], unit: str) -> BadLine:
    first, odd = rows[0], rows[-1]
    cause = (
        f"row has {len(odd.cells)} {unit}, expected {len(first.cells)} as on line {first.number}"
    )
    return BadLine(odd.number, cause)
