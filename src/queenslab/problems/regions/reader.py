"""Grids of letters or numbers, each of which names a square's region."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from queenslab import BadLine, Line

MAX_SIDE = 128

_WORD = re.compile(r"[^\s,;|\[\]\"'\u2500-\u257f\ufe0f]+")
_RULE = re.compile(r"[-+=_`:,;|\[\]\"\s\u2500-\u257f]*+")


def grids(lines: Iterator[Line]) -> Iterator[list[list[int]]]:
    """Each takes as many rows as its first has squares.

    A title of one word looks like a row, but for its length.
    """
    kept = (line for line in lines if not line.is_comment and not _RULE.fullmatch(line.text))
    rows: list[list[str]] = []
    first, title = 0, None
    named = chain(((line, _names(line.text)) for line in kept), [(Line(0, ""), [])])
    for (line, names), (following, below) in pairwise(named):
        may_be_title = following.number and len(names) != len(below) and line.is_heading
        if not rows and may_be_title:
            title = line.number
            continue
        if not names:
            raise BadLine(line.number, f"cannot read {line.text[:30]!r} as a row of regions")
        if len(names) > MAX_SIDE:
            raise BadLine(line.number, f"row has too many squares; the limit is {MAX_SIDE}")
        if not rows:
            first = line.number
        rows.append(names)
        if len(names) != (n := len(rows[0])):
            cause = f"row has {len(names)} squares, expected {n} as on line {first}"
            raise BadLine(line.number, cause)
        if len(rows) == n:
            yield _numbered(rows, first)
            rows, title = [], None
        elif not following.number:
            cause = f"the grid has {len(rows)} rows of {n} squares; expected {n}"
            note = f" (line {title} was taken for a title)" if title else ""
            raise BadLine(line.number, cause + note)


def _names(text: str) -> list[str]:
    """None at all if the line is no row. It stops soon after the limit."""
    text = re.split(r"\s#", text, maxsplit=1)[0]
    words = [word[0].removesuffix(".0") for word in islice(_WORD.finditer(text), MAX_SIDE + 1)]
    names = list(words[0][: MAX_SIDE + 1]) if len(words) == 1 else words
    # Shared puzzles come as coloured squares, which lie beyond ASCII.
    fit = (x.isdecimal() or (len(x) == 1 and (x.isalpha() or x > "\u25a0")) for x in names)
    return names if all(fit) else []


def _numbered(rows: list[list[str]], line: int) -> list[list[int]]:
    """In a file, a wrong number of regions is a slip of the hand, and no puzzle."""
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    if len(names) != (n := len(rows)):
        listed = f": {' '.join(names)[:100]}" if len(names) < 30 else ""
        cause = f"a grid of {n} rows needs {n} regions, and this has {len(names):,}{listed}"
        raise BadLine(line, cause)
    return [[names.index(name) for name in row] for row in rows]
