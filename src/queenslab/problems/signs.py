"""What the signs of a drawn grid mean, where they are not the usual ones."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from queenslab.errors import InputError, brief, unknown
from queenslab.formats.lines import BadLine, Line, at_line
from queenslab.problems.queens import drawn
from queenslab.problems.rows import EMPTY
from queenslab.problems.sudoku import reader as sudoku
from queenslab.problems.sudoku.rules import SIDES

_USUAL = {"queen": "Q", "blocked": "X", "empty": "."}
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"))
"""What word processors make of a hyphen."""
_STYLES = str.maketrans("", "", "\ufe0e\ufe0f")


@dataclass(frozen=True)
class Signs:
    usual: Mapping[int, str]
    """The usual sign for each that the user has named."""

    @classmethod
    def of(cls, text: object) -> Self:
        """From `queen=X,blocked=*,empty=#`. Each meaning may have several signs."""
        if text is None:
            return cls({})
        meanings: dict[str, str] = {}
        for item in re.split(r"(?<!=)[,;\s]\s*(?=\w+\s*=)", str(text).translate(_STYLES)):
            meaning, _, signs = (part.strip() for part in item.partition("="))
            if not signs or not isinstance(text, str):
                example = '"queen=X,blocked=*,empty=#"'
                raise InputError(f"--signs: expected any of {example}, found {brief(text)}")
            if meaning not in _USUAL:
                raise InputError(f"--signs: {unknown('meaning', meaning, _USUAL)}")
            for sign in "".join(signs.translate(_DASHES).split()):
                if meanings.setdefault(sign, meaning) != meaning:
                    raise InputError(f"--signs: {sign} cannot be {meanings[sign]} and {meaning}")
        return cls({ord(sign): _USUAL[meaning] for sign, meaning in meanings.items()})

    def as_in(self, lines: list[Line]) -> Self:
        """A letter that no row has stands for the same letter in the other case."""
        used = set().union(*(x.text for x in lines if not x.is_heading))
        absent = (chr(x) for x in self.usual if chr(x).isascii() and chr(x) not in used)
        return type(self)({ord(x.swapcase()): self.usual[ord(x)] for x in absent} | {**self.usual})

    @property
    def names_blocks(self) -> bool:
        return _USUAL["blocked"] in self.usual.values()

    @property
    def are_of_queens(self) -> bool:
        return self.names_blocks or _USUAL["queen"] in self.usual.values()

    def plain(self, line: Line) -> Line:
        """A row with the usual signs. Titles and comments stay as they are."""
        text = line.text if line.text.isascii() or line.is_comment else line.text.translate(_DASHES)
        if self.usual:
            row = text.translate(self.usual)
            with at_line(line.number):
                is_row = drawn.cells_of(row) or (not self.are_of_queens and _is_of_sudoku(row))
            text = row if is_row else text
        return line if text is line.text else Line(line.number, text)


def _is_of_sudoku(text: str) -> bool:
    return len(sudoku.cells_of(text, SIDES) or ()) in SIDES or bool(
        sudoku.whole_puzzle(text, SIDES)
    )


def refuse_unknown(lines: list[Line]) -> None:
    """A square of two or three signs is a board. Stars in it would pass for a Sudoku's blanks."""
    rows = (Line(number, drawn.DECORATION.sub("", text)) for number, text in lines)
    for width, group in groupby(rows, lambda row: len(row.text)):
        square = list(group)
        signs = set().union(*(row.text for row in square))
        if width < 4 or len(square) % width or len(signs) > 3 or signs & set("123456789"):
            continue
        strange = signs - set(drawn.QUEENS + drawn.BLOCKS + EMPTY + "0")
        for number, text in square:
            if (here := strange.intersection(text)) and len(set(text)) > 1:
                sign = min(here, key=text.count)
                if width in SIDES and sign.isalpha() and ord(sign.upper()) - ord("A") < width:
                    return  # It may be a Sudoku's letter.
                raise BadLine(
                    number,
                    f"this looks like a drawn board, but what is {sign}? Say so with --signs "
                    f'"queen={sign}", "blocked={sign}" or "empty={sign}"',
                )
