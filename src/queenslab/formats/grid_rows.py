"""Gathering the rows of drawn grids from among their frames, titles and comments."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from queenslab.errors import brief
from queenslab.formats.lines import BadLine, Line, at_line, is_comment, is_heading, stated_size

EMPTY = ".·_-"
BARS = "|│┃║"
_RULE = re.compile(r"[-_=+*|:,;'\s\[\]\u2500-\u257f]+|\.[-.]+-\.")
_BAR = re.compile(f"[{BARS}]")


class Row(NamedTuple):
    number: int
    cells: list[str]
    text: str = ""


def is_rule(text: str) -> bool:
    """Whether it could be part of a frame. Some such lines could be empty rows as well."""
    return _RULE.fullmatch(text) is not None


def fields(text: str) -> list[str] | None:
    """The cells of a row with a divider between every two, where a blank is an empty cell."""
    if text[:1] in BARS and text[-1:] in BARS:
        parts = _BAR.split(text)[1:-1]
    else:
        text = text.strip("[]").rstrip(",") if "]" in text else text
        parts = [part.strip("[] \"'") for part in re.split(r"[,;\t]", text)]
    parts = [part.strip() or "." for part in parts]
    single = all(len(part) == 1 or (len(part) == 2 and "10" <= part <= "25") for part in parts)
    return parts if single and len(parts) > 1 else None


def trimmed(text: str) -> str:
    """Where a row writes its empty cells out, a separator at its end stands for no cell."""
    return text[:-1] if text[-1:] in (",", ";") and re.search(r"(^|[,;] ?)[0.][,;]", text) else text


def grids(
    lines: Iterable[Line], cells_of: Callable[[str], list[str] | None], unit: str, advice: str = ""
) -> Iterator[list[Row]]:
    """Square grids: each takes as many rows as its first has cells."""
    draft = _Draft(unit)
    previous = 0
    for number, text in lines:
        with at_line(number):
            cells = cells_of(text)
        if not draft.sure and text.isdecimal() and len(text) < 3:
            cells = None
        doubtful = cells is not None and _may_be_no_row(text, cells)
        # A doubtful line right under a full grid may be its frame, or show that it had one on top.
        if draft.is_full() and (not doubtful or number > previous + 1):
            yield draft.rows()
            draft = _Draft(unit)
        previous = number
        if cells is not None:
            draft.add(Row(number, cells, text), doubtful)
        elif not is_rule(text) and not is_comment(text):
            if draft.sure or not is_heading(text):
                raise BadLine(number, f"cannot read {brief(text)} as a row of {unit}{advice}")
            draft.title, draft.size = number, stated_size(text) or draft.size
    if draft.sure or draft.is_full():
        yield draft.rows()


def numeric_row(text: str) -> list[str] | None:
    """The numbers and blanks of a row. With no space between them, each sign is a cell."""
    text = trimmed(text)
    words = fields(text) or re.findall(rf"[^\s,;\[\]\"{BARS}]+", re.split(r"\s#", text)[0])
    plain = [re.sub(r"(?<=\d)(\.0*)?([eE]\+0+)?$", "", word) for word in words]
    cells = list(words[0]) if len(words) == 1 else plain
    is_row = all(re.fullmatch(f"[0-9]{{1,9}}|-1|[*{EMPTY}]", cell) for cell in cells)
    return cells if cells and is_row and not (is_rule(text) and "--" in text) else None


def numeric_grids(lines: Iterator[Line]) -> Iterator[list[Row]]:
    """Square grids of numbers. The first may stand below its side."""
    first = list(islice((line for line in lines if not line.is_comment), 5))
    for above, below in pairwise(first):
        if above.text == str(len(numeric_row(below.text) or ())):
            first[first.index(above)] = Line(above.number, f"n = {above.text}")
    return grids(chain(first, lines), numeric_row, "numbers")


def _may_be_no_row(text: str, cells: list[str]) -> bool:
    """Frames and comments are drawn with the signs of empty and blocked squares."""
    if text.startswith("# ") and set(cells).isdisjoint(EMPTY):
        return True
    return set(cells) in ({"-"}, {"_"}, {"#"}) or not text.strip(",;\t")


class _Draft:
    """A grid in the making. A doubtful line counts if it looks like the sure rows."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self.sure: list[Row] = []
        self._doubtful: list[Row] = []
        self._fitting: list[Row] = []
        self.title: int | None = None
        self.size: int | None = None

    def add(self, row: Row, doubtful: bool) -> None:
        if doubtful:
            self._doubtful.append(row)
            self._fitting += [row] if self._fits(row) else []
            return
        self.sure.append(row)
        first = self.sure[0]
        if row is first:
            self._fitting = list(filter(self._fits, self._doubtful))
        elif len(row.cells) != len(first.cells):
            raise BadLine(
                row.number,
                f"row has {len(row.cells)} {self._unit}, "
                f"expected {len(first.cells)} as on line {first.number}",
            )

    def _fits(self, row: Row) -> bool:
        model = (self.sure or self._doubtful)[0]
        other_empty = set(model.cells) & set(EMPTY + "0") - set(row.cells)
        same_bars = bool(_BAR.search(row.text)) == bool(_BAR.search(model.text))
        alike = same_bars and len(row.cells) == len(model.cells)
        return alike and ("#" in row.cells or not other_empty)

    def is_full(self) -> bool:
        rows = self.sure or self._fitting
        if not rows or (not self.sure and len(rows[0].cells) < 3):
            return False
        return len(self.sure) + len(self._fitting) >= len(rows[0].cells)

    def rows(self) -> list[Row]:
        rows = sorted(self.sure + self._fitting)
        width = len(rows[0].cells)
        if len(rows) != width:
            cause = f"the grid has {len(rows)} rows of {width} {self._unit}; expected {width}"
            if self.title == rows[0].number - 1:
                cause += f" (line {self.title} was taken for a title)"
            raise BadLine(rows[-1].number, cause)
        if self.size not in (None, width):
            raise BadLine(
                rows[0].number, f"the grid's side is {width}, but n = {self.size} is stated"
            )
        return rows
