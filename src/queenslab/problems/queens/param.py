"""CSPLib's `.param` files: `init` counts from 0, `blocks` from 1, and `diags` lists diagonals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from queenslab.core.instance import Given, Instance, Origin
from queenslab.errors import InputError, brief, unknown, whole_number
from queenslab.formats.lines import (
    BadLine,
    Line,
    Passage,
    at_line,
    check_brackets,
    is_comment,
    is_title,
)
from queenslab.limits import MAX_BOARD_SIZE
from queenslab.problems.queens.rules import Queens

_KEYS = ("n", "init", "blocks", "numdiags", "diags")
_NO_ORDER = "$ The source gave these diagonals no order, so a prefix is no fair sample."
_STATEMENT = re.compile(r"(?:\bletting\s++)?\b([a-z]\w*+)\s*+(?:=|be\b)", re.IGNORECASE)
_NUMBER = r"\s*+(-?[0-9]{1,18})\s*+"
_INDEX = r"(?:;\s*+int\([0-9.\s]*+\)\s*+)?"
_PAIR = re.compile(rf"\s*+\[{_NUMBER},{_NUMBER}{_INDEX}\]\s*+,?")
_OPEN, _CLOSE = re.compile(r"\s*+\["), re.compile(rf"\s*+{_INDEX}\][\s;]*+")


def is_statement(text: str) -> bool:
    return _STATEMENT.match(text) is not None


def begins(text: str) -> bool:
    """A lone `n = 8` shows nothing yet: other formats may state their size that way."""
    pattern = r"(letting\s|language\s+essence|(init|blocks|(num)?diags)\s*=|\w+\s*=\s*\[)"
    return re.match(pattern, text, re.IGNORECASE) is not None


def read(lines: Iterator[Line], taken: int | None) -> Iterator[Queens]:
    """`taken` is how many of the file's diagonals apply, from the first."""
    unordered: list[int] = []

    def without_comments() -> Iterator[Line]:
        for number, text in lines:
            if text == _NO_ORDER:
                unordered.append(number)
            elif not is_comment(text):
                yield Line(number, re.split(r"[$%#]", text, maxsplit=1)[0])

    bare = without_comments()
    first = next(
        (line for line in bare if is_statement(line.text) or not is_title(line.text)), None
    )
    if first is None:
        return
    passage = Passage(chain([first], bare))
    with at_line(first.number):
        check_brackets(passage.text)
        file = _File(passage)
        n = file.number("n", 1, MAX_BOARD_SIZE)
        diagonals = file.pairs("diags", (0, 2 * n - 2), (0, 1))
        if "numdiags" in file.spans and file.number("numdiags", 0, 10**18) != len(diagonals):
            raise BadLine(
                file.line_of("numdiags"), f"numdiags differs from the {len(diagonals)} listed"
            )
        origin = None
        if taken is not None and "diags" in file.spans:
            if taken > len(diagonals):
                cause = f"--diagonals {taken}: this file lists only {len(diagonals)}"
                raise BadLine(file.line_of("diags"), cause)
            if unordered and 0 < taken < len(diagonals):
                cause = f"--diagonals {taken}: these diagonals have lost their order, so"
                raise BadLine(unordered[0], f"{cause} use the file that they came from")
            diagonals, origin = diagonals[:taken], Origin(k=taken)
        board = Queens.with_diagonals(
            n,
            [
                Given("sum", (line,)) if is_sum else Given("difference", (line - (n - 1),))
                for line, is_sum in diagonals
            ],
            queens=file.pairs("init", (0, n - 1), (0, n - 1)),
            blocked=[(row - 1, column - 1) for row, column in file.pairs("blocks", (1, n), (1, n))],
            origin=origin,
        )
    yield replace(board, diagonal_order=()) if unordered else board


class _File:
    """A file's statements: where in the text each key's value stands."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._text = text = passage.text
        self.spans: dict[str, tuple[int, int]] = {}
        if not is_statement(text.lstrip()):
            raise self._error(0, len(text), "a statement such as `letting n = 8`")
        for statement, following in pairwise(chain(_STATEMENT.finditer(text), [None])):
            assert statement
            with at_line(passage.line_at(statement.start())):
                if (key := statement[1].lower()) not in _KEYS:
                    raise unknown("key", statement[1], _KEYS)
                if key in self.spans:
                    raise InputError(f"{key} is given twice")
            self.spans[key] = statement.end(), following.start() if following else len(text)

    def line_of(self, key: str) -> int:
        return self._passage.line_at(self.spans[key][0])

    def number(self, key: str, low: int, high: int) -> int:
        if key not in self.spans:
            raise InputError(f"{key} is missing; add `letting {key} = 8`")
        match = re.compile(rf"{_NUMBER};?\s*").fullmatch(self._text, *self.spans[key])
        if not match:
            raise self._error(*self.spans[key], f"a whole number for {key}")
        with at_line(self.line_of(key)):
            return whole_number(key, int(match[1]), low, high)

    def pairs(self, key: str, *ranges: tuple[int, int]) -> list[tuple[int, int]]:
        if key not in self.spans:
            return []
        (low, high), (second_low, second_high) = ranges
        start, end = self.spans[key]
        last = _OPEN.match(self._text, start, end)
        if not last:
            raise self._error(start, end, f"a list for {key}, such as [[1, 1]]")
        pairs = []
        while pair := _PAIR.match(self._text, last.end(), end):
            first, second = int(pair[1]), int(pair[2])
            if not (low <= first <= high and second_low <= second <= second_high):
                raise BadLine(
                    self._passage.line_at(pair.start(1)),
                    f"{key}: [{first}, {second}] is outside "
                    f"[{low}..{high}, {second_low}..{second_high}]",
                )
            pairs.append((first, second))
            last = pair
        if not _CLOSE.fullmatch(self._text, last.end(), end):
            raise self._error(last.end(), end, f"a pair such as [1, 1], or the end of {key}")
        return pairs

    def _error(self, start: int, end: int, expected: str) -> BadLine:
        rest = self._text[start:end].lstrip()
        line = self._passage.line_at(end - len(rest) if rest else start)
        return BadLine(line, f"expected {expected}, found {brief(rest[:20].strip())}")


def write(instance: Instance) -> Iterator[str]:
    """The order of `diags` is data, as each prefix is an instance."""
    if not isinstance(instance, Queens):
        raise InputError(f"a .param file cannot hold {instance.problem}; use --to jsonl")
    n = instance.n
    blocks = [(row + 1, column + 1) for row, column in instance.blocked]
    lines = [given for given in instance.givens() if given.kind in ("sum", "difference")]
    ordered = lines and set(instance.diagonal_order) == set(lines)
    diagonals = [
        (line, 1) if kind == "sum" else (line + n - 1, 0)
        for kind, (line,) in (instance.diagonal_order if ordered else lines)
    ]
    if sum(map(bool, (instance.queens, blocks, diagonals))) > 1:
        raise InputError(
            "a .param file holds queens, blocks or diagonals, not a mix; use --to jsonl"
        )
    yield f"letting n = {n}\n"
    if diagonals:
        if not ordered:
            yield f"{_NO_ORDER}\n"
        yield f"letting numdiags = {len(diagonals)}\n"
        yield _statement("diags", diagonals)
    else:
        yield _statement("blocks", blocks) if blocks else _statement("init", instance.queens)


def _statement(key: str, pairs: Sequence[tuple[int, int]]) -> str:
    return f"letting {key} = {[list(pair) for pair in pairs]}\n"
