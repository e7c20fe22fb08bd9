"""Queens boards drawn in text."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from queenslab.formats.lines import Line, at_line
from queenslab.formats.rows import BARS, EMPTY, fields, grids
from queenslab.problems import Queens

QUEENS = "Qq♛♕"
BLOCKS = "Xx#"
_ROW = re.compile(
    f"[{re.escape(QUEENS + BLOCKS + EMPTY)}]+|[01.]+|[0{QUEENS}{BLOCKS}]+|[01{BLOCKS}]+"
)
_DECORATION = re.compile(rf"[\s,;\[\]\"'{BARS}\ufe0e\ufe0f]+")
_LABELLED = re.compile(r"([0-9]{1,6})\b[:)]?\s*+([^0-9]++)\1?")


def cells_of(text: str) -> list[str] | None:
    """A row's squares, without bars, spaces or a number at its side."""
    labelled = _LABELLED.fullmatch(text)
    if labelled and labelled[2][0] not in ",;" and labelled[2].strip("] "):
        text = labelled[2].strip()
    cells = fields(text) or list(_DECORATION.sub("", text))
    is_markdown_rule = (
        "--" in text and "|-" in text and len(set(cells)) == 1 and text.count("|") > 2
    )
    return cells if _ROW.fullmatch("".join(cells)) and not is_markdown_rule else None


def _is_ruler(text: str) -> bool:
    """Whether it is the line of letters or numbers that names the columns."""
    labels = _DECORATION.sub(" ", text[:1000]).lower().split()
    numbers = [str(number) for number in range(len(labels) + 1)]
    named = len(labels) > 2 and labels in (numbers[:-1], numbers[1:])
    return named or (len("".join(labels)) > 1 and ascii_lowercase.startswith("".join(labels)))


def read(lines: Iterator[Line]) -> Iterator[Queens]:
    for rows in grids((line for line in lines if not _is_ruler(line.text)), cells_of, "squares"):
        queens, blocked = (
            [(r, c) for r, row in enumerate(rows) for c, x in enumerate(row.cells) if x in signs]
            for signs in (QUEENS + "1", BLOCKS)
        )
        with at_line(rows[0].number):
            board = Queens(len(rows), queens, blocked)
        yield board
