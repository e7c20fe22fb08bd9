"""CSPLib's `.param` files, and the same keys in the data of MiniZinc and PyCSP3.

`init` counts from 0, `blocks` from 1, and `diags` lists diagonals.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from queenslab.core.instance import Given, Instance, Origin
from queenslab.errors import InputError, as_list, setting, whole_number
from queenslab.formats.format import Opening, ReadOptions, ReadResult
from queenslab.formats.lines import BadLine, Line, whole
from queenslab.formats.statements import Statements, is_statement, keys_in
from queenslab.limits import LARGEST_NUMBER, MAX_BOARD_SIZE, MAX_SQUARES
from queenslab.problems.queens.rules import Queens

_KEYS = ("n", "init", "blocks", "numdiags", "diags")
_NO_ORDER = "$ The source gave these diagonals no order, so a prefix is no fair sample."


def fits(opening: Opening) -> bool:
    """Other formats may state their size as `n = 8` too, so that counts only as the last line."""
    return bool(keys_in(opening) - {"n", "size"}) or any(map(is_statement, opening.texts[-1:]))


def fits_dzn(opening: Opening) -> bool:
    is_dzn = opening.suffix == ".dzn" or any("[|" in x or "array2d" in x for x in opening.texts)
    return is_dzn and fits(opening)


def read_dzn(lines: Iterator[Line], options: ReadOptions) -> Iterator[Queens]:
    return read(lines, options, options.base)


def read(lines: Iterator[Line], options: ReadOptions, base: int | None = None) -> Iterator[Queens]:
    unordered: list[int] = []

    def noting_order(line: Line) -> Line:
        unordered.extend([line.number] if line.text == _NO_ORDER else [])
        return line

    file = Statements(map(noting_order, lines), _KEYS)
    n = file.number("n", 1, MAX_BOARD_SIZE)

    def pairs(key: str, low: int, first: int, second: int) -> Iterator[tuple[int, int]]:
        what = "a diagonal or its kind" if key == "diags" else "a row or column"
        for line, (a, b) in file.rows(key, 2, MAX_SQUARES + n) if key in file else ():
            row = whole(line, a, what, low, low + first)
            yield row - low, whole(line, b, what, low, low + second) - low

    diagonals = list(pairs("diags", 0, 2 * n - 2, 1))
    if "numdiags" in file and file.number("numdiags", 0, 10**18) != len(diagonals):
        cause = f"numdiags differs from the {len(diagonals)} listed"
        raise BadLine(file.line_of("numdiags"), cause)
    origin, taken = None, options.number("diagonals", LARGEST_NUMBER)
    if taken is not None and "diags" in file:
        if taken > len(diagonals):
            cause = f"{setting('diagonals', taken)}: this file lists only {len(diagonals)}"
            raise BadLine(file.line_of("diags"), cause)
        if unordered and 0 < taken < len(diagonals):
            cause = f"{setting('diagonals', taken)}: these diagonals have lost their order, so"
            raise BadLine(unordered[0], f"{cause} use the file that they came from")
        diagonals, origin = diagonals[:taken], Origin(k=taken)
    board = Queens.with_diagonals(
        n,
        [
            Given("sum", (line,)) if is_sum else Given("difference", (line - (n - 1),))
            for line, is_sum in diagonals
        ],
        queens=list(pairs("init", base or 0, n - 1, n - 1)),
        blocked=list(pairs("blocks", 1 if base is None else base, n - 1, n - 1)),
        origin=origin,
    )
    yield replace(board, diagonal_order=()) if unordered else board


def from_pycsp3(record: dict[str, Any], options: ReadOptions) -> ReadResult | None:
    if record.keys() - {"name", "id", "solution", "difficulty"} != {"n", "blocks"}:
        return None
    n, base = whole_number("n", record["n"], 1, MAX_BOARD_SIZE), options.base or 0
    try:
        blocked: list[Any] = [
            [whole_number("blocks", x, base, n - 1 + base) - base for x in as_list("blocks", pair)]
            for pair in as_list("blocks", record["blocks"] or ())
        ]
    except InputError as error:
        raise InputError(
            f"{error}; {setting('base')} says whether they count from 0 or 1"
        ) from None
    guess = "PyCSP3 data, counted from 0" if options.base is None else None
    return ReadResult(Queens(n, blocked=blocked, name=record.get("name")), guess=guess)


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
