"""Files of queens or Sudoku, whose format is told by a flag, their suffix or their content."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from queenslab.errors import InputError, whole_number
from queenslab.formats import jsonl
from queenslab.formats.hints import Doubt, Hints, Reading, Took
from queenslab.formats.lines import Line, at_line, stripped
from queenslab.limits import LARGEST_NUMBER, MAX_BOARD_SIZE
from queenslab.problems import FORMATS, data_files, foreign, grids
from queenslab.problems.queens import facts, notation, param, squares
from queenslab.problems.queens.rules import Queens
from queenslab.problems.sudoku.rules import Sudoku

_OPENING_LINES = 1000


def read(lines: Iterator[Line], suffix: str, named: str | None, hints: Hints) -> Reading:
    """Whatever comes before the first line that shows a format is a title or a comment."""
    diagonals = _number(hints, "diagonals", "--diagonals", 0, LARGEST_NUMBER)
    base = _number(hints, "base", "--base", 0, 1)
    size = _size(hints.params.get("n"))
    drawing = grids.Drawing.of(hints)
    by_suffix = next((x for x in ("asp", "dzn") if suffix in FORMATS[x].suffixes), None)
    if not (opening := list(islice(lines, 20) if named or by_suffix else _opening(lines))):
        return
    lines = chain(opening, lines)
    if by_suffix == "dzn" and any(re.search(r"\[\s*\[|diags", text) for _, text in opening):
        by_suffix = "param"  # What a .param file holds may have been saved under this suffix.
    form = named or by_suffix or _form(opening)
    if form != "json" and hints.problem not in (None, Queens.problem, Sudoku.problem):
        raise InputError(f"{hints.problem} has no reader for files; give its instances as JSON")
    readers: dict[str, Callable[[], Reading]] = {
        "json": lambda: jsonl.read(lines, hints),
        "param": lambda: param.read(stripped(lines), diagonals),
        "dzn": lambda: data_files.read_dzn(stripped(lines), hints.problem, base, drawing.shape),
        "asp": lambda: facts.read(stripped(lines)),
        "squares": lambda: squares.read(lines, size, base),
        "pairs": lambda: squares.read_pairs(lines, size, base),
        "size-pairs": lambda: squares.read_size_pairs(lines, base),
        "fen": lambda: notation.read_fen(stripped(lines)),
        "chess": lambda: notation.read_squares(stripped(lines), size),
    }
    form, reading = (
        (form, readers[form]()) if form in readers else drawing.read(lines, named, suffix)
    )
    if named or form == "json" or suffix in FORMATS[form].suffixes:
        yield from reading
        return
    for one in reading:
        if not isinstance(one, Doubt):
            one = (one if isinstance(one, Took) else Took(one))._replace(guess=FORMATS[form].noun)
        yield one


def _number(hints: Hints, name: str, flag: str, low: int, high: int) -> int | None:
    value = hints.params.get(name)
    return None if value is None else whole_number(flag, value, low, high)


def _size(n: object) -> int | None:
    """Text with several sizes is meant for a grid."""
    if isinstance(n, str):
        n = int(n) if n.isdecimal() and len(n) < 19 else None
    return None if n is None else whole_number("-n", n, 1, MAX_BOARD_SIZE)


def _opening(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines up to the first that shows a format, if one comes soon enough."""
    for line in islice(lines, _OPENING_LINES):
        yield line
        with at_line(line.number):
            if any(begins(line.text.strip()) for begins in _FORMS.values()):
                return


def _form(opening: list[Line]) -> str:
    texts = [line.text.strip() for line in opening]
    foreign.refuse_cnf(opening)
    if shown := next((form for form, begins in _FORMS.items() if begins(texts[-1])), None):
        return shown
    if any(map(notation.starts_with_square, texts)):
        return "chess"
    return "param" if param.is_statement(texts[-1]) else "grid"


_FORMS: dict[str, Callable[[str], object]] = {
    "json": jsonl.begins,
    "param": param.begins,
    "squares": squares.begins,
    "fen": notation.begins_fen,
    "chess": notation.begins_squares,
    "grid": grids.begins,
}
