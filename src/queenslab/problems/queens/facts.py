"""Facts of answer-set programming, as in its competitions: `num(1..8). block(2,5).`"""

import re
from collections.abc import Iterator
from itertools import chain, product
from math import prod

from queenslab.errors import InputError, brief, unknown, whole_number
from queenslab.formats.format import Opening, ReadOptions
from queenslab.formats.lines import BadLine, Line, Passage, at_line, is_title
from queenslab.limits import MAX_BOARD_SIZE, MAX_SQUARES, too_many_squares
from queenslab.problems.queens.rules import Queens

_LINES = ("num", "row", "col", "column")
_SQUARES = {"block": "block", "blocked": "block", "queen": "queen"}
_COMMENT = re.compile(r"%\*|(?:%|//|#(?![a-z]))[^\n]*")
_IN_COMMENT = re.compile(r"%\*|\*%")
_SKIPPED = re.compile(r"(?:\s|#show\s*+(?:-?\w++\s*+/\s*+\d++\s*+|[^.:\n]*+:[^.\n]*+)?\.)*+")
_CONSTANT = re.compile(r"#const\s++([a-z]\w*+)\s*+=\s*+([0-9]{1,18})\s*+\.")
_FACT = re.compile(r"([a-z]\w*+)\s*+\(((?:[\w\s,;]|\.\.|\([\w\s;.]*+\))*+)\)\s*+\.")
_RANGE = re.compile(r"\s*+([0-9]{1,18}|[a-z]\w*+)\s*+(?:\.\.\s*+([0-9]{1,18}|[a-z]\w*+)\s*+)?")
_EXPECTED = "expected a fact such as num(1..8). or block(2,5)."


def fits(opening: Opening) -> bool:
    return any(re.match(r"(num|block)\(\d[.,\w ]*\)\.", text) for text in opening.head)


def read(lines: Iterator[Line], options: ReadOptions) -> Iterator[Queens]:
    """The `num` facts name the rows and columns, so they also say what those count from."""
    spans: dict[str, list[tuple[int, int]]] = {}
    listed: list[tuple[int, str, int, int]] = []
    for number, name, terms in _facts(lines):
        with at_line(number):
            if name not in (*_LINES, *_SQUARES):
                other = unknown("predicate", name, [*_LINES, *_SQUARES])
                raise InputError(f"{other}; ASP facts are read for queens alone")
            if len(terms) != (1 if name in _LINES else 2):
                raise InputError(_EXPECTED)
            if name in _LINES:
                spans.setdefault(name, []).extend((x[0], x[-1]) for x in terms[0] if x)
            elif len(listed) + prod(sum(map(len, term)) for term in terms) > MAX_SQUARES:
                raise too_many_squares()
            elif all(any(map(len, term)) for term in terms):
                squares = product(chain(*terms[0]), chain(*terms[1]))
                listed += [(number, _SQUARES[name], row, column) for row, column in squares]
    if not spans or not all(spans.values()):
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


def _facts(lines: Iterator[Line]) -> Iterator[tuple[int, str, list[list[range]]]]:
    """Each with its line, its name, and the values of each argument."""
    passage = Passage(lines)
    text = passage.text = "".join(_without_comments(passage))
    constants: dict[str, str] = {}
    for match in _CONSTANT.finditer(text):  # One may follow its use.
        if constants.setdefault(match[1], match[2]) != match[2]:
            raise BadLine(passage.line_at(match.start()), f"{match[1]} is given twice")
    title = re.match(r"\s*+([^\n#(]++)(\n|$)", text)
    offset = title.end() if title and is_title(title[1]) else 0
    while (skipped := _SKIPPED.match(text, offset)) and (offset := skipped.end()) < len(text):
        number = passage.line_at(offset)
        if not (found := _CONSTANT.match(text, offset) or _FACT.match(text, offset)):
            rest = brief(text[offset : offset + 30].partition("\n")[0])
            raise BadLine(number, f"{_EXPECTED} but found {rest}")
        # Outside brackets, a semicolon parts whole lists of arguments.
        for arguments in re.split(r";(?![\w\s;.]*+\))", found[2]) if found.re is _FACT else ():
            terms = [term.strip().strip("()").split(";") for term in arguments.split(",")]
            yield number, found[1], [[_range(number, x, constants) for x in term] for term in terms]
        offset = found.end()


def _range(number: int, text: str, constants: dict[str, str]) -> range:
    if not (match := _RANGE.fullmatch(text)):
        raise BadLine(number, f"expected a number or a range, found {brief(text)}")
    ends = [constants.get(term, term) for term in (match[1], match[2] or match[1])]
    if strange := [term for term in ends if not term.isdecimal()]:
        raise BadLine(number, f"{strange[0]} has no value; add #const {strange[0]}=8.")
    return range(int(ends[0]), int(ends[1]) + 1)


def _without_comments(passage: Passage) -> Iterator[str]:
    """The rest of the text, with all its line ends. Comments between %* and *% nest."""
    text, offset, depth = passage.text, 0, 0
    while match := (_IN_COMMENT if depth else _COMMENT).search(text, offset):
        before = text[offset : match.start()]
        yield "\n" * before.count("\n") if depth else f"{before} "
        offset, depth = match.end(), depth + (match[0] == "%*") - (match[0] == "*%")
    if depth:
        raise BadLine(passage.line_at(offset), "a comment has no closing *%")
    yield text[offset:]
