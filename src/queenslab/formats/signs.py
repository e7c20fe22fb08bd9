"""The signs of a drawn board, and what the user says that other signs mean."""

import re
from collections.abc import Iterator
from itertools import chain
from string import ascii_lowercase

from queenslab.errors import InputError, brief, setting, unknown
from queenslab.formats.format import ReadOptions
from queenslab.formats.grid_rows import BARS, EMPTY, fields, trimmed
from queenslab.formats.lines import Line, first_lines, is_title
from queenslab.limits import MAX_DRAWN_SIZE

QUEENS = "Qq♛♕"
BLOCKS = "Xx#"
_USUAL = {"queen": "Q", "blocked": "X", "empty": "."}
_ROW = re.compile(
    f"[{re.escape(QUEENS + BLOCKS + EMPTY)}]+|[01.]+|[0{QUEENS}{BLOCKS}]+|[01{BLOCKS}]+"
)
_DECORATION = re.compile(rf"[\s,;\[\]\"'{BARS}\ufe0e\ufe0f]+")
_LABELLED = re.compile(r"([0-9]{1,6})\b[:)]?\s*+([^0-9]++)\1?")
_REMARK = re.compile(r"\s#\s*+(?![QqXx]{2})[^\W\d_]{2}.*")
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"))
"""What word processors make of a hyphen."""
_STYLES = str.maketrans("", "", "\ufe0e\ufe0f")


def board_row(text: str) -> list[str] | None:
    """A row's squares, without bars, spaces, a remark or a number at its side.

    It stops well after the limit, as a square is drawn with at most eight characters.
    """
    text = _REMARK.sub("", text[: 8 * MAX_DRAWN_SIZE + 16])
    labelled = _LABELLED.fullmatch(text)
    if labelled and labelled[2][0] not in ",;" and labelled[2].strip("] \t"):
        text = labelled[2].strip()
    cells = fields(trimmed(text)) or list(_DECORATION.sub("", text))
    return cells if _ROW.fullmatch("".join(cells)) else None


def is_ruler(text: str) -> bool:
    """Whether it is the line of letters or numbers that names the columns."""
    labels = _DECORATION.sub(" ", text[:1000]).lower().split()
    numbers = [str(number) for number in range(len(labels) + 1)]
    named = len(labels) > 2 and labels in (numbers[:-1], numbers[1:])
    return named or (len("".join(labels)) > 1 and ascii_lowercase.startswith("".join(labels)))


def with_usual_signs(
    lines: Iterator[Line], options: ReadOptions
) -> tuple[set[str], Iterator[Line]]:
    """The meanings that `--signs` names, and the lines with the usual signs."""
    first = first_lines(lines)
    meanings = _meanings(options.params.get("signs"))
    # A letter that no row has stands for the same letter in the other case.
    used = set().union(*(x.text for x in first if meanings and not x.is_heading))
    others = {x.swapcase(): meanings[x] for x in meanings if x.isascii() and x not in used}
    usual = {ord(sign): _USUAL[meaning] for sign, meaning in (others | meanings).items()}

    def plain(line: Line) -> Line:
        text = line.text if line.text.isascii() or line.is_comment else line.text.translate(_DASHES)
        if usual:
            row = text.translate(usual)
            has_clues = len(re.findall("[0-9.]", row)) > max(3, len(re.findall("[a-z]", row)))
            text = row if board_row(row) or (has_clues and not is_title(row)) else text
        return line if text is line.text else Line(line.number, text)

    return set(meanings.values()), map(plain, chain(first, lines))


def _meanings(text: object) -> dict[str, str]:
    """By sign, from `queen=X,blocked=*,empty=#`. Each meaning may have several signs."""
    meanings: dict[str, str] = {}
    items = re.split(r"(?<!=)[,;\s]\s*(?=\w+\s*=)", str(text).translate(_STYLES))
    for item in () if text is None else items:
        meaning, _, signs = (part.strip() for part in item.partition("="))
        if not signs or not isinstance(text, str):
            example = '"queen=X,blocked=*,empty=#"'
            raise InputError(f"{setting('signs')}: expected any of {example}, found {brief(text)}")
        if meaning not in _USUAL:
            raise InputError(f"{setting('signs')}: {unknown('meaning', meaning, _USUAL)}")
        for sign in "".join(signs.translate(_DASHES).split()):
            if meanings.setdefault(sign, meaning) != meaning:
                raise InputError(
                    f"{setting('signs')}: {sign} cannot be {meanings[sign]} and {meaning}"
                )
    return meanings
