"""Facts of answer-set programming, as in its competitions: `num(1..8). block(2,5).`"""

import re
from collections.abc import Iterator

from queenslab.errors import InputError, brief, unknown, whole_number
from queenslab.formats.lines import BadLine, Line, Passage, at_line, is_title
from queenslab.limits import MAX_BOARD_SIZE, MAX_SQUARES, too_many_squares
from queenslab.problems.queens.rules import Queens

_LINES = ("num", "row", "col", "column")
_SQUARES = {"block": "block", "blocked": "block", "queen": "queen"}
_SKIPPED = re.compile(r"(?:\s|%\*.*?\*%|(?:%(?!\*)|//|#(?![a-z])|#show\b)[^\n]*)*+", re.S)
_TERM = r"\s*+([0-9]{1,18}|[a-z]\w*+)\s*+"
_FACT = re.compile(rf"([a-z]\w*+)\s*+\({_TERM}(?:(,|\.\.){_TERM})?\)\s*+\.")
_CONSTANT = re.compile(r"#const\s++([a-z]\w*+)\s*+=\s*+([0-9]{1,18})\s*+\.")


def read(lines: Iterator[Line]) -> Iterator[Queens]:
    """The `num` facts name the rows and columns, so they also say what those count from."""
    spans: dict[str, list[tuple[int, int]]] = {}
    listed: list[tuple[int, str, int, int]] = []
    for number, name, joint, first, last in _facts(lines):
        with at_line(number):
            if name in _LINES and joint != ",":
                spans.setdefault(name, []).append((first, last))
            elif name in _SQUARES and joint == ",":
                listed.append((number, _SQUARES[name], first, last))
            elif name in (*_LINES, *_SQUARES):
                raise InputError("expected facts such as num(1..8) and block(2,5)")
            else:
                raise unknown("predicate", name, [*_LINES, *_SQUARES])
    if not spans:
        raise InputError("the board's size is not stated; add a fact such as num(1..8).")
    ranges = {_joined(name, own) for name, own in spans.items()}
    if len(ranges) > 1:
        raise InputError(f"the facts {' and '.join(spans)} must name the same numbers")
    low, high = ranges.pop()
    found: dict[str, list[tuple[int, int]]] = {"queen": [], "block": []}
    for number, name, row, column in listed:
        if not low <= min(row, column) <= max(row, column) <= high:
            raise BadLine(number, f"{name}({row},{column}) is outside {low}..{high}")
        found[name].append((row - low, column - low))
    n = whole_number("the size", high - low + 1, 1, MAX_BOARD_SIZE)
    yield Queens(n, found["queen"], found["block"])


def _joined(name: str, spans: list[tuple[int, int]]) -> tuple[int, int]:
    low, high = min(spans)
    for first, last in sorted(spans):
        if first > high + 1:
            raise InputError(f"{name}({high + 1}) is missing")
        high = max(high, last)
    if low > 1:
        raise InputError(f"{name}(1) is missing")
    return low, high


def _facts(lines: Iterator[Line]) -> Iterator[tuple[int, str, str | None, int, int]]:
    """Each with its line, its name, what stands between its two numbers, and those."""
    passage = Passage(lines)
    text, constants = passage.text, dict[str, str]()
    if text.count(",") > MAX_SQUARES:
        raise too_many_squares()
    title = re.match(r"\s*+([^\n%#(]++)(\n|$)", text)
    offset = title.end() if title and is_title(title[1]) else 0
    while (skipped := _SKIPPED.match(text, offset)) and (offset := skipped.end()) < len(text):
        number = passage.line_at(offset)
        if match := _CONSTANT.match(text, offset):
            constants[match[1]] = match[2]
        elif match := _FACT.match(text, offset):
            terms = [constants.get(term, term) for term in (match[2], match[4] or match[2])]
            if strange := [term for term in terms if not term.isdecimal()]:
                raise BadLine(number, f"{strange[0]} has no value; add #const {strange[0]}=8.")
            yield number, match[1], match[3], int(terms[0]), int(terms[1])
        else:
            found = brief(text[offset : offset + 30].partition("\n")[0])
            raise BadLine(
                number, f"expected a fact as plain as block(2,5). or num(1..8). but found {found}"
            )
        offset = match.end()
